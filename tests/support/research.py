"""A specialist's job with no mesh, whose every address leads to a stand-in."""

from dataclasses import replace

from agents.researcher.agent import write_note
from shared.config.settings import Settings
from shared.duel.depths import FOLLOW_UP
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import PROVIDERS
from shared.specialists.declaration import built_in
from shared.specialists.job import Job, ModelAccess
from shared.specialists.notes import Notes
from shared.specialists.searches import MemoryLog


def job_about(settings=None, **brief):
    job = Job.example()
    changes = {"brief": job.brief.model_copy(update=brief)}
    request = job.request.model_copy(update=changes)
    return replace(job, request=request, settings=settings or job.settings)


class Desk:
    """The researcher's surroundings. It is the meter too, and keeps the calls' reservations."""

    def __init__(self, model, news, engines):
        self.model, self.news, self.engines = model, news, engines
        self.log, self.reserved, self.results = MemoryLog(), [], []
        self.request = {}
        self.settings = {each.url_setting.lower(): model.url for each in PROVIDERS.values()}
        self.settings |= {each.key_setting.lower(): "a-secret-key" for each in PROVIDERS.values()}
        self.settings |= {name.lower(): url for name, url in engines.env.items()}
        self.settings |= {
            "polymarket_xtracker_url": f"{news.url}/xtracker",
            "gdelt_api_url": f"{news.url}/gdelt",
            "wikipedia_api_url": f"{news.url}/w/api.php",
        }

    async def reserve(self, model, worst_case, *_):
        self.reserved.append((model, worst_case))
        return str(len(self.reserved) - 1)

    async def settle(self, result):
        self.results.append(result)

    async def waiting(self, note):
        pass

    async def research(self, model, *, brief=None, **settings):
        job = job_about(Settings(**self.settings | settings), **brief or {})
        request = job.request.model_copy(update={"model": model, **self.request})
        async with Models(job.settings) as models:
            access = ModelAccess(models, Prompt.of("agents.researcher"), self, 60)
            return await write_note(replace(job, request=request, access=access, log=self.log))

    async def follow_up(self, model, findings, allowance=6, **settings):
        """Follow up the note that was just written, and return the two as a duel has them."""
        declared, first = built_in()["researcher"].declaration, self.request.get("first_note")
        if not first:
            whole = {"status": "done", "findings": findings, "searches": self.log.searches}
            first = declared.note("researcher").model_copy(update=whole).trimmed()
            self.log, self.request = MemoryLog(), {"first_note": first, "allowance": allowance}
            self.model.calls, self.engines.requests = [], []
        second = {"status": "done", "findings": await self.research(model, **settings)}
        note = declared.note("researcher", FOLLOW_UP, "after_openings")
        return Notes([first, note.model_copy(update=second)], None)

    def calls(self, field):
        """By a dossier's field: `links_in_the_rules` plans, `look_for` searches, `pages` sifts."""
        return [call for call in self.model.calls if field in call.dossier]
