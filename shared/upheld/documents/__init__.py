"""Reads PDF, Word, HTML and text files, alone or in folders, into sources."""

from upheld.documents.folders import Folder, read_documents, read_folder
from upheld.documents.reader import DocumentReader

__all__ = ["DocumentReader", "Folder", "read_documents", "read_folder"]
