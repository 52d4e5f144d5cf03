import json
from uuid import uuid4

from alembic import command
from sqlalchemy import text
from sqlalchemy.orm import Session

from tests.service.stack import administer, settings_for
from upheld import Policy
from upheld.service import setup
from upheld.service.policies import service as policies
from upheld.store import database, schema

FIRST_DEFAULT = {"block_on": ["contradicted"], "block_at": 0.85, "flag_on": ["contradicted", "unsupported"]}


def store_project(db, gates):
    project = {"id": uuid4(), "versions": len(gates)}
    db.execute(text("INSERT INTO projects (id, name, policy_version) VALUES (:id, random(), :versions)"), project)
    for version, gate in enumerate(gates, 1):
        insert = "INSERT INTO policy_versions (project_id, version, policy) VALUES (:id, :n, CAST(:policy AS json))"
        db.execute(text(insert), {"id": project["id"], "n": version, "policy": json.dumps({"gate": gate})})
    return project["id"]


def gate_in_force(db, project_id):
    version = db.scalar(text("SELECT policy_version FROM projects WHERE id = :id"), {"id": project_id})
    return policies.get(db, project_id, version).policy.gate


def test_an_upgrade_keeps_a_stored_gate_and_replaces_one_that_was_never_set(stack):
    administer(stack, "CREATE DATABASE first_policies")
    settings = settings_for(stack, "first_policies")
    engine = database.connect(setup.owner_url(settings), patience=None)
    with Session(engine) as db, db.begin():
        command.upgrade(schema._config(db.connection()), "a17c5e93b0d4")
        never_set = store_project(db, [FIRST_DEFAULT])
        fitted = store_project(db, [FIRST_DEFAULT, FIRST_DEFAULT | {"block_at": 0.91}])

    setup.migrate(settings)

    with Session(engine) as db:
        assert gate_in_force(db, never_set) == Policy()
        assert policies.get(db, never_set, 1).policy.gate == Policy(**FIRST_DEFAULT, block_by="confidence")
        assert gate_in_force(db, fitted) == Policy(block_on=["contradicted"], block_at=0.91, block_by="confidence")
    engine.dispose()
