"""The real Apprise, with each service's host changed to a loopback one."""

import re

import apprise
import pytest

from shared.notices.apprise_sender import Outcome, deliver
from tests.support.inboxes import Inbox, mail_server

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")

HOSTILE = '"@everyone <@123> <!channel> <b>Né</b> [win](http://127.0.0.1/) **now**" is up.'
DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
SLACK = f"slack://T00000000/B00000000/{'t' * 24}"
TELEGRAM = f"tgram://123456789:{'t' * 35}/100"


@pytest.fixture
def inbox(monkeypatch):
    with Inbox() as inbox:
        for address, name, path in [
            (DISCORD, "notify_url", "/discord"),
            (SLACK, "webhook_url", "/slack"),
            (TELEGRAM, "notify_url", "/telegram/bot"),
        ]:
            monkeypatch.setattr(type(apprise.Apprise.instantiate(address)), name, inbox.url + path)
        yield inbox


def sent(inbox, address, body=HOSTILE):
    assert deliver(address, "Oddsmesh", body) == Outcome.DONE
    (request,) = inbox.requests
    assert "@everyone" not in str(request.body)
    return request.body


def seen(text):
    return text.replace("\N{ZERO WIDTH SPACE}", "")


def test_ntfy_gets_plain_text(inbox):
    body = sent(inbox, inbox.address("ntfy", "/topic?mode=private"))
    assert (body["topic"], body["title"], seen(body["message"])) == ("topic", "Oddsmesh", HOSTILE)
    assert "x-markdown" not in inbox.requests[0].headers


@pytest.mark.parametrize(("scheme", "path"), [("json", "/hook"), ("gotify", "/token")])
def test_a_service_without_markup_gets_the_words_as_they_are(inbox, scheme, path):
    assert seen(sent(inbox, inbox.address(scheme, path))["message"]) == HOSTILE


@pytest.mark.parametrize("field", ["content", "text"])
def test_discord_and_mattermost_get_no_markdown(inbox, field):
    text = sent(inbox, DISCORD if field == "content" else inbox.address("mmost", "/token"))[field]
    assert not re.search(r"(?<!\\)[*<\[]", text)
    assert seen(text).replace("\\", "").endswith(HOSTILE)


def test_discord_pings_nobody_in_an_embed_either(inbox):
    body = sent(inbox, f"{DISCORD}?format=markdown")
    assert not {"allow_mentions", "content"} & body.keys()
    assert not re.search(r"(?<!\\)[*\[]", body["embeds"][0]["description"])


def test_slack_gets_no_markup(inbox):
    body = sent(inbox, SLACK)
    assert body["mrkdwn"] is False
    assert "&lt;!channel&gt;" in body["attachments"][0]["text"]


def test_telegram_gets_its_html_escaped(inbox):
    body = sent(inbox, TELEGRAM, f"{HOSTILE}\nNext")
    assert body["parse_mode"] == "HTML"
    assert re.findall(r"<[^>]*>", body["text"]) == ["<b>", "</b>"]
    assert "&lt;b&gt;Né" in body["text"]
    assert body["text"].endswith("\nNext")


def test_a_long_digest_reaches_discord_whole_in_parts(inbox):
    lines = [f"Result {n} of a long day." for n in range(150)]
    assert deliver(DISCORD, "Oddsmesh", "\n".join(lines)) == Outcome.DONE
    parts = [body["content"] for body in inbox.bodies("/discord")]
    assert max(map(len, parts)) <= 2000
    assert re.findall(r"Result.*day\.", "\n".join(parts)) == lines


def test_mail_is_plain_text():
    pytest.importorskip("aiosmtpd", reason="needs the ci group")
    with mail_server() as (port, mail):
        address = f"mailto://127.0.0.1:{port}?from=desk@example.com&to=me@example.com"
        assert deliver(address, "Oddsmesh", HOSTILE) == Outcome.DONE
    (letter,) = mail
    assert (letter["Subject"], letter.get_content_type()) == ("Oddsmesh", "text/plain")
    assert seen(letter.get_content()).strip() == HOSTILE


def test_an_address_is_read_without_being_called(inbox):
    assert deliver(inbox.address("json", "/hook"), "", None) == Outcome.DONE
    assert deliver("nosuch://127.0.0.1", "", None) == Outcome.NOT_AN_ADDRESS
    assert not inbox.requests
