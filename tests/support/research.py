"""A specialist's job with no mesh, whose every address leads to a stand-in."""

from dataclasses import replace

from agents.researcher.agent import write_note
from shared.config.settings import Settings
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import PROVIDERS
from shared.specialists.job import Job, ModelAccess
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

    def calls(self, field):
        """By a field of the dossier: `look_for` searches, `wanted` plans, and `pages` sifts."""
        return [call for call in self.model.calls if field in call.dossier]
