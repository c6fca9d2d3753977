import pytest

from agents.scheduler.alert_delivery import announce, deliver_due
from shared import clock
from shared.config.secrets import is_secret
from shared.config.settings import Settings
from shared.notices import channels
from shared.store import alerts
from shared.store.database import Database
from tests.support.inboxes import Inbox
from tests.support.server import Reply

SECRET = "a-secret-path-0123456789"


@pytest.fixture
async def database(tmp_path):
    async with Database.open(tmp_path / "data.db") as database:
        yield database


async def pause(database, settings, message="Kalshi is down."):
    async with database.writing() as tx:
        return await announce(tx, settings, "kalshi", "paused", message)


async def try_again(database, settings):
    """Returns what is still wrong."""
    async with database.writing() as tx:
        await tx.rows("UPDATE alerts SET due_at = made_at WHERE due_at IS NOT NULL")
    await deliver_due(settings, database)
    async with database.reading() as tx:
        ((_, trouble),) = await alerts.newest(tx, ("paused",), 5)
    return trouble


async def test_only_the_channel_that_failed_is_tried_again(database, capfd, caplog):
    with Inbox() as hook, Inbox() as service:
        address = service.address("json", f"/{SECRET}")
        settings = Settings(mesh_webhook_url=hook.url, mesh_notify_urls=address)
        service.upcoming = [Reply({}, 500)]
        assert await pause(database, settings, f"Kalshi is down, says {address}")
        assert not await pause(database, settings)
        troubles = [await try_again(database, settings) for _ in range(3)]
    assert troubles == ["Address 1 (json) cannot be reached, or refused the message.", None, None]
    assert (len(hook.requests), len(service.requests)) == (1, 2)
    assert service.requests[1].body["message"] == "Kalshi is down, says [secret]"
    assert (hook.requests[0].body["event"], hook.requests[0].body["market_id"]) == ("paused", None)
    assert SECRET not in caplog.text + "".join(capfd.readouterr())


@pytest.mark.parametrize("was_tried", [False, True])
async def test_a_notice_from_a_clock_that_ran_ahead_is_not_held_up(
    database, monkeypatch, was_tried
):
    with Inbox() as hook:
        settings, ahead_ms = Settings(mesh_webhook_url=hook.url), clock.now_ms() + 10**10
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now_ms", lambda: ahead_ms)
            await pause(database, settings)
            if was_tried:
                hook.upcoming = [Reply({}, 500)]
                await deliver_due(settings, database)
                await deliver_due(settings, database)
        assert len(hook.requests) == was_tried
        await deliver_due(settings, database)
    assert len(hook.requests) == was_tried + 1


async def test_a_long_message_is_cut_to_fit_a_chat(database):
    with Inbox() as hook:
        settings = Settings(mesh_webhook_url=hook.url)
        await pause(database, settings, "One line.\n" * 300)
        await deliver_due(settings, database)
    (request,) = hook.requests
    assert len(request.body["content"]) <= 2000 < len(request.body["message"])


@pytest.mark.parametrize("between", [",", " ", ", ", "\n"])
def test_addresses_are_parted_but_keep_their_own_commas(between):
    given = ["mailto://127.0.0.1?to=a@example.com,b@example.com", f"json://127.0.0.1/{SECRET}"]
    settings = Settings(mesh_notify_urls=between.join(given))
    assert list(channels.addresses(settings).values()) == given
    assert SECRET not in repr(settings) + settings.redactor()(SECRET)
    assert is_secret("mesh_notify_urls", "ntfy://topic")
