import pytest

from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case

MANUAL = """Install it with `pip install fernctl`. Run `fernctl sync --retain <days>` to keep copies.
In Python, `Client(token, timeout=30)` connects and `client.get_user(id)` loads a user. Replies have `next_cursor`.
Set FERN_API_TOKEN first. Settings live in ~/.fern/config.yaml: `sync.interval`, `sync.region` and `log_level`.
The base URL is https://api.fern.example/v2. Use `GET /users/{id}` or `GET /orders?limit=10`.
The guide at https://docs.fern.example/start covers security too."""


def findings(answer, question="How do I sync my bucket photos-prod?"):
    checks = read_case(Case(question=question, sources=[MANUAL], answer=answer))
    return [finding for check in checks if isinstance(check, Check) for finding in check.findings]


def wrong(answer, **asked):
    return [word for finding in findings(answer, **asked) if finding.holds is False for word in finding.words]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("Install it with `pip install fern-ctl`.", "fern-ctl"),
        ("Run `fern-ctl sync`.", "fern-ctl"),
        ("Call `client.getUser(id)`.", "getUser"),
        ("Call `delete_account()` to leave.", "delete_account"),
        ("Pass --retention-days to keep copies.", "--retention-days"),
        ("Pass `--quiet` so that it does not print.", "--quiet"),
        ("Set FERN_API_KEY first.", "FERN_API_KEY"),
        ("Set `logLevel` to debug.", "logLevel"),
        ("Set `sync.frequency` to 5.", "frequency"),
        ("Edit `config.yml`.", "config.yml"),
        ("Edit `~/.fern/settings.json`.", "~/.fern/settings.json"),
        ("Read [the guide](https://docs.fern.example/security).", "https://docs.fern.example/security"),
        ("Read https://help.other.example/start.", "https://help.other.example/start"),
        ("```sh\nfernctl sync \\\n  --keep 5\n```", "--keep"),
        ("```sh\nfernctl upload photos-prod\n```", "upload"),
        ("```sh\nexport FERN_TOKEN=abc\n```", "FERN_TOKEN"),
        ("```sh\ncurl https://api.fern.example/v1/orders\n```", "https://api.fern.example/v1/orders"),
        ('```sh\ncurl "https://api.fern.example/v2/orders?size=5"\n```', "size"),
        ("```python\nfern = Client(token)\nfern.remove(3)\n```", "remove"),
        ("```python\nclient = Client(\n    token,\n    retries=3,\n)\n```", "retries"),
        ("```js\nconst cursor = data.next_page_token;\n```", "next_page_token"),
        ("Add this:\n```yaml\nsync:\n  interval: 5\n  bandwidth: 2\n```", "bandwidth"),
    ],
)
def test_a_name_that_the_evidence_lacks_is_wrong(answer, name):
    assert wrong(answer) == [name]


@pytest.mark.parametrize(
    "answer",
    [
        "Run `fernctl sync photos-prod --retain 45` or `fernctl --help`.",
        "Run `pip install --upgrade fernctl`.",
        "There is no `--force` flag, and `--all` isn't supported.",
        "Run `sync.py`.",
        "Call `client.get_user(some_id)` or `client.get_user(customer_number)`.",
        "Open https://api.fern.example/v2/users/17 or https://docs.fern.example.",
        "It keeps copies [1](https://elsewhere.example/a).",
        "Save the script as `sync_photos.py` and edit `~/.fern/config.yaml`.",
        "Write to jo_smith@fern.example.",
        '```sh\nLAST_ID=4\ncurl -s --fail "https://api.fern.example/v2/users/$LAST_ID" | jq -r .name\n```',
        '```sh\nexport FERN_API_TOKEN="YOUR_TOKEN"  # from --settings\n```',
        "```python\nimport os\napi_token = os.environ.get('FERN_API_TOKEN')\nclient = Client(api_token, timeout=5)\n"
        "def load_all(user_ids):\n    return [client.get_user(n) for n in user_ids]\n```\nThen call `load_all()`.",
        "```python\nimport pandas as pd\nframe = pd.read_csv('a.csv')\nframe.to_excel('b.xlsx', index=False)\n```",
        "```js\nconst res = await fetch(`https://api.fern.example/v2/users/${userId}`);\nconsole.log(res.status);\n```",
    ],
)
def test_an_adapted_example_has_no_wrong_name(answer):
    assert wrong(answer) == []


def test_only_a_block_of_documented_names_is_vouched_for():
    assert [finding.holds for finding in findings("```sh\nfernctl sync photos-prod --retain 45\n```")] == [True]
    assert findings("```sh\nfernctl sync | frobnicate\n```") == []


def test_another_spelling_is_shown_with_its_passage():
    [finding] = findings("Call `client.getUser(id)` to load a user.")
    assert finding.sentence == "The evidence has get_user, not getUser."
    assert "get_user" in finding.entries[0].passage.text


@pytest.mark.parametrize(
    "answer",
    [
        "undefined",
        "null",
        "[object Object]",
        "asdf qwer",
        "Marlow Quince",
        "Hello {{ first_name }}, copies are kept.",
        "A sync costs $NaN.",
        "Traceback (most recent call last):",
        "KeyError: 'sync'",
    ],
)
def test_junk_is_refuted(answer):
    assert wrong(answer)


@pytest.mark.parametrize("answer", ["Yes.", "Nope.", "Understood.", "Easy one!", "Python.", "Use `{{ name }}` there."])
def test_a_short_reply_is_no_junk(answer):
    assert wrong(answer) == []
