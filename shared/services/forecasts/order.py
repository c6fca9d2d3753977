"""A forecast as a person or a bot gives it, and sending it to the record."""

import uuid
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from mesh.envelope import Token
from mesh.errors import MeshError
from mesh.message import Done
from shared.config.settings import Settings
from shared.duel.forecaster import ME, OutsideName
from shared.markets.market import MAX_OUTCOMES
from shared.names import MODERATOR
from shared.protocol.record import FORECAST_EXISTS, ForecastNote, SubmitForecast
from shared.services.commands import Operator
from shared.services.forecasts.receipt import ForecastReceipt, receipt_of
from shared.store import outside_forecasts
from shared.store.database import Database

_WAIT_S = 30.0
_Chance = Annotated[float, Field(ge=0, le=1, strict=True)]
_OutcomeName = Annotated[str, Field(min_length=1, max_length=300)]


class ForecastOrder(BaseModel):
    """One `probability`, or several `probabilities`. It has no field for a time or a price."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    market_id: str = Field(min_length=1, max_length=2000)
    """A venue's link or id."""
    probability: _Chance | None = None
    outcome: _OutcomeName | None = None
    """The one that `probability` is for. It may be left out for Yes."""
    probabilities: dict[_OutcomeName, _Chance] | None = Field(
        None, min_length=1, max_length=MAX_OUTCOMES
    )
    """Several outcomes of one event, by name."""
    name: OutsideName = ME
    """Whose forecast it is. Each name is scored apart, and a new one faces a higher bar."""
    note: ForecastNote | None = None
    """It is signed with the forecast, and anybody who is given the record can read it."""
    client_id: Token | None = None
    """A repeat with the same id and name is one forecast, and gets the same answer."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.probability is None) == (self.probabilities is None):
            raise ValueError("give one of probability and probabilities")
        if self.probabilities and self.outcome:
            raise ValueError("probabilities names its own outcomes, so leave out outcome")
        return self

    def message(self) -> SubmitForecast:
        chance = self.probability or 0.0
        return SubmitForecast(
            client_id=self.client_id or uuid.uuid4().hex,
            name=self.name,
            market_id=self.market_id.strip(),
            chances=self.probabilities or ({self.outcome: chance} if self.outcome else chance),
            note=self.note,
        )


async def submit(
    operator: Operator, database: Database, settings: Settings, order: ForecastOrder
) -> ForecastReceipt:
    """Put a forecast on the record, unless it is there, and say what its number implies."""
    message = order.message()
    async with database.reading() as tx:
        earlier = await outside_forecasts.entry(tx, message.forecast_id)
    if earlier is None:
        await _send(operator, message)
    async with database.reading() as tx:
        found = earlier or await outside_forecasts.entry(tx, message.forecast_id)
        assert found
        seq, forecast = found
        if not (forecast.submission and forecast.submission.order_sha256 == message.sha256):
            raise MeshError(
                f"The id {message.client_id} belongs to a different forecast, entry {seq}, which "
                "stays on the record. Give this one an id of its own.",
                FORECAST_EXISTS,
            )
        return await receipt_of(tx, settings, seq, forecast, is_new=earlier is None)


async def _send(operator: Operator, message: SubmitForecast) -> None:
    try:
        await operator.request(MODERATOR, message, Done, _WAIT_S)
    except MeshError as error:
        if error.code != "no_answer":
            raise
        raise MeshError(
            "Oddsmesh did not answer in time, so the forecast may or may not be on the record. "
            f"Send it again with the id {message.client_id}, and it counts once.",
            error.code,
        ) from None
