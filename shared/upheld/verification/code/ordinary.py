"""Names that any programmer knows, and that an example may use though no evidence has them."""

import builtins
import keyword
import re

from upheld.verification.english.placeholders import PLACEHOLDER
from upheld.verification.english.words import vocabulary

PROGRAMS = vocabulary(
    """apt apt-get awk bash brew bun bundle cargo cat cd chmod chown composer conda cp curl cut date diff dnf docker
    docker-compose dotnet echo env exit export find gem git go gradle grep gzip head helm java journalctl jq kill
    kubectl less ln ls make mkdir mv mvn nano node npm npx openssl php ping pip pip3 pipx pnpm poetry printf ps pwd
    python python3 rm rsync ruby scp sed set sh sleep sort source ssh ssh-keygen systemctl tail tar tee touch uniq
    unzip uv vim wc wget which xargs yarn yum zip"""
)
_KEYWORDS = vocabulary(
    """async await case catch const default defer do done echo elif else end esac export extends false fi fn func
    function if let local mut new nil null of package private public require return static switch then this throw true
    typeof undefined var void while self args kwargs main __name__ __main__ __init__ install add run sudo"""
)
_LIBRARIES = vocabulary(
    """Array Buffer Date Error JSON Math Number Object Promise String URL URLSearchParams asyncio axios base64 console
    crypto csv datetime document dotenv express fetch flask fmt fs hashlib hmac httpx json logging math numpy os
    pandas pathlib process pytest python-dotenv random re requests setTimeout setInterval subprocess sys time urllib
    uuid window encodeURIComponent parseInt parseFloat load_dotenv node_modules"""
)
_MEMBERS = vocabulary(
    """add addEventListener append body catch close compare_digest content createHmac data decode digest dumps encode
    endswith entries env environ error exit extend filter find forEach format get getElementById get_data get_json
    getenv headers hexdigest includes info items join json keys length loads log lower map message ok parse pop push
    querySelector raise_for_status read reduce replace send set slice sleep sort split startswith status statusCode
    status_code stringify strip text then toISOString toString trim update upper values warn write"""
)
_SETTINGS = vocabulary(
    """--help --version -h --upgrade --user --save --save-dev --global Accept Authorization Bearer Content-Type
    User-Agent GET POST PUT PATCH DELETE HOME PATH PWD USER NODE_ENV HTTP_PROXY HTTPS_PROXY NO_PROXY JAVA_HOME
    LC_ALL"""
)
_ORDINARY = PROGRAMS | _KEYWORDS | _LIBRARIES | _MEMBERS | _SETTINGS | {*keyword.kwlist, *dir(builtins)}
_PLACEHOLDER_HOST = re.compile(r"(?:^|\.)(?:example\.(?:com|org|net)|localhost)$|^(?:127\.0\.0\.1|0\.0\.0\.0)$")


def is_ordinary(name: str) -> bool:
    """Whether it belongs to a language, a shell or a common library, or only stands for the reader's own value."""
    return name in _ORDINARY or PLACEHOLDER.search(name) is not None


def has_ordinary_members(name: str) -> bool:
    """Whether what follows its dot belongs to a common library, as after "os", or to the example, as after "self"."""
    return name in _LIBRARIES or name in _KEYWORDS


def is_placeholder_host(host: str) -> bool:
    return bool(_PLACEHOLDER_HOST.search(host) or PLACEHOLDER.search(host.partition(".")[0]))
