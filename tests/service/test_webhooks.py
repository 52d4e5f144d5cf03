"""Deliveries. Private addresses are tried only with a stub resolver and this test's own receivers."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from standardwebhooks import Webhook, WebhookVerificationError

from tests.service.stack import ALLOWED, PATIENCE, Receiver
from upheld.queue import endings
from upheld.retry_after import retry_after
from upheld.server.settings import ServerSettings
from upheld.service.webhooks import addresses, sending
from upheld.service.webhooks import steps as delivery

SECRET = "whsec_" + "A" * 32


def subscribe(rig, receiver, *events):
    return rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": events or ["answer.blocked"]})


def latest(rig):
    return rig.project.ok("GET", "/v1/deliveries")["items"][0]


def send(url, resolved, **settings):
    settings = {"webhook_timeout_seconds": PATIENCE, **settings}
    return sending.send(url, "id", b"{}", [SECRET], ServerSettings(_env_file=None, **settings), lambda _: resolved)


def test_each_webhook_gets_the_events_that_it_asked_for(rig, make_receiver):
    answers, jobs = make_receiver(), make_receiver()
    subscribe(rig, answers, "answer.blocked", "answer.flagged")
    subscribe(rig, jobs, "job.finished", "job.failed")
    rig.verify(ALLOWED)
    blocked = rig.verify(metadata={"ticket": 7})
    rig.verify(sources=[])
    rig.project.submit(deadline_seconds=1e-6)
    endings.enforce_deadlines(rig.runtime)
    rig.operator.new_project().submit()
    rig.work()

    rig.deliver()

    assert [event["type"] for event in answers.events()] == ["answer.blocked", "answer.flagged"]
    assert (
        answers.events()[0]["data"].items()
        >= {"metadata": {"ticket": 7}, "claims": blocked["result"]["claims"]}.items()
    )
    assert [event["type"] for event in jobs.events()] == ["job.finished"] * 3 + ["job.failed"]
    assert "expected one of" in rig.project.post("/v1/webhooks", {"url": jobs.url, "events": ["blocked"]}).text


def test_a_delivery_keeps_its_id_through_retries_gives_up_and_can_be_sent_again(rig, receiver):
    webhook, attempts = subscribe(rig, receiver), len(delivery.BACKOFF_SECONDS) + 1
    receiver.replies += [(500, {})] * attempts
    rig.verify()
    for _ in range(attempts + 1):
        rig.skip_ahead()
        rig.deliver()
    failed = latest(rig)
    assert (failed["status"], [each["status_code"] for each in failed["attempts"]]) == ("failed", [500] * attempts)

    rig.project.ok("POST", f"/v1/deliveries/{failed['id']}/redeliver")
    rig.deliver()

    assert latest(rig)["status"] == "delivered"
    assert {request.headers["webhook-id"] for request in receiver.received} == {failed["id"]}
    assert all(Webhook(webhook["secret"]).verify(each.body, each.headers) for each in receiver.received)


def test_retries_are_jittered_and_span_about_three_days():
    def span():
        return sum(delivery.next_delay(sending.Reply(), n) for n in range(len(delivery.BACKOFF_SECONDS))) / 86_400

    assert 2.3 < span() < 3.7
    assert span() != span()


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(rig, receiver, as_date):
    subscribe(rig, receiver)
    later = datetime.now(UTC) + timedelta(hours=2)
    receiver.replies.append((429, {"Retry-After": format_datetime(later, usegmt=True) if as_date else "7200"}))
    rig.verify()
    rig.deliver()
    assert abs(datetime.fromisoformat(latest(rig)["due"]) - later) < timedelta(minutes=10)


@pytest.mark.parametrize(
    "header", ["", "soon", "-5", "nan", "1e9", "Mon, 99 Foo 2030", "Mon, 01 Jan 2001 00:00:00 GMT"]
)
def test_an_unreadable_or_past_retry_after_asks_for_nothing(header):
    assert not retry_after({"retry-after": header})


def test_410_disables_a_webhook_until_it_is_enabled(rig, receiver):
    path = f"/v1/webhooks/{subscribe(rig, receiver)['id']}"
    receiver.replies.append((410, {}))
    for _ in range(2):
        rig.verify()
        rig.deliver()
    assert (len(receiver.received), latest(rig)["status"]) == (1, "failed")
    assert rig.project.post(f"{path}/test").status_code == 409

    rig.project.ok("PATCH", path, {"enabled": True})
    rig.project.ok("POST", f"{path}/test")
    rig.deliver()
    assert receiver.events()[-1]["type"] == "webhook.test"


def test_the_old_secret_works_only_through_the_overlap(rig, receiver):
    webhook = subscribe(rig, receiver)
    path = f"/v1/webhooks/{webhook['id']}"

    def accepted_by(secret):
        rig.project.ok("POST", f"{path}/test")
        rig.deliver()
        return Webhook(secret).verify(receiver.received[-1].body, receiver.received[-1].headers)

    second = rig.project.ok("POST", f"{path}/rotate-secret")["secret"]
    assert accepted_by(webhook["secret"])
    assert accepted_by(second)
    assert accepted_by(rig.project.ok("POST", f"{path}/rotate-secret", {"overlap_seconds": 0})["secret"])
    with pytest.raises(WebhookVerificationError):
        accepted_by(second)


def test_a_private_or_malformed_url_is_refused_when_it_is_registered(make_rig, receiver):
    rig = make_rig(webhook_allowed_hosts="")
    assert "UPHELD_WEBHOOK_ALLOWED_HOSTS" in rig.project.post("/v1/webhooks", {"url": receiver.url}).text
    for url in ["", "hook", "ftp://127.0.0.1/", "http://", "http://127.0.0.1:99999/", "http://a..b/", "http://[/"]:
        assert "expected http" in rig.project.post("/v1/webhooks", {"url": url}).text


def test_a_name_that_turns_private_is_refused_at_delivery_unless_it_is_allowed(receiver):
    url = receiver.url.replace("127.0.0.1", "hooks.test")

    assert "private" in send(url, ["127.0.0.1"], webhook_allowed_hosts="").error
    assert receiver.received == []
    assert send(url, ["127.0.0.1"], webhook_allowed_hosts="other.test, Hooks.Test").accepted
    assert receiver.received[0].headers["host"] == f"hooks.test:{receiver.server_port}"


def test_one_private_address_among_public_ones_is_enough_to_refuse():
    with pytest.raises(ValueError, match="private"):
        addresses.permitted(addresses.parse("https://hooks.test"), (), lambda _: ["93.184.216.34", "10.0.0.1"])


def test_only_public_unicast_addresses_count_as_public():
    private = "0.0.0.0 10.1.2.3 100.64.0.1 169.254.1.1 192.168.0.1 224.0.0.1 :: ::1 fd00::1 fe80::1 fec0::1 ff0e::1"
    wrapped = "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::a00:1"
    assert not [text for text in f"{private} {wrapped}".split() if addresses.is_public(ip_address(text))]
    assert all(addresses.is_public(ip_address(text)) for text in ["93.184.216.34", "2606:2800:220:1::1"])


def test_a_redirect_is_a_failure_and_is_not_followed(make_receiver):
    first, second = make_receiver(), make_receiver()
    first.replies.append((307, {"Location": second.url}))
    reply = send(first.url, ["127.0.0.1"], webhook_allowed_hosts="127.0.0.1")
    assert (reply.status_code, reply.accepted, second.received) == (307, False, [])


def test_a_receiver_that_hangs_is_given_up_on(receiver):
    receiver.answering.clear()
    reply = send(receiver.url, ["127.0.0.1"], webhook_allowed_hosts="127.0.0.1", webhook_timeout_seconds=0.2)
    assert (reply.accepted, reply.status_code) == (False, None)


def write_certificate(path, host):
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string(f"CN={host}"), datetime.now(UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False).sign(key, None)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)


@pytest.mark.parametrize(("host", "accepted"), [("hooks.test", True), ("other.test", False)])
def test_tls_is_checked_against_the_name_although_the_address_is_what_is_dialled(tmp_path, monkeypatch, host, accepted):
    write_certificate(pem := tmp_path / "hooks.pem", "hooks.test")
    monkeypatch.setattr(sending, "_tls", lambda: ssl.create_default_context(cafile=pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)

    with Receiver() as receiver:
        receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.handle_request, daemon=True).start()
        reply = send(f"https://{host}:{receiver.server_port}/", ["127.0.0.1"], webhook_allowed_hosts=host)

    assert (reply.accepted, "mismatch" in (reply.error or "")) == (accepted, not accepted)


def test_a_blocked_answer_is_delivered_signed_over_https_once_its_certificate_is_trusted(
    make_rig, tmp_path, monkeypatch
):
    rig = make_rig(webhook_allowed_hosts="localhost")
    write_certificate(pem := tmp_path / "hooks.pem", "localhost")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)

    with Receiver() as receiver:
        receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.serve_forever, args=(0.02,), daemon=True).start()
        secret = rig.project.ok("POST", "/v1/webhooks", {"url": f"https://localhost:{receiver.server_port}/"})["secret"]
        job = rig.verify()
        rig.deliver()
        assert "CERTIFICATE_VERIFY_FAILED" in latest(rig)["attempts"][0]["error"]

        monkeypatch.setattr(sending, "_tls", lambda: ssl.create_default_context(cafile=pem))
        rig.skip_ahead()
        rig.deliver()
        receiver.shutdown()

    [request] = receiver.received
    assert Webhook(secret).verify(request.body, request.headers)["data"]["job_id"] == job["id"]
    assert latest(rig)["status"] == "delivered"
