"""The trader's own positions on the terminal: their list, and their rows on a verdict's card."""

from decimal import Decimal

from rich.text import Text

from scripts.views.later_prices import show_later_prices
from scripts.views.matches import other_price_lines, proposal_lines
from scripts.views.terminal import out, say, say_indented
from shared.clock import now
from shared.duel.advice import sentences
from shared.markets.order_books import AT_QUOTE
from shared.money import in_cents
from shared.services.duels.report import DuelReport
from shared.services.holdings.report import HoldingLine, HoldingsList
from shared.services.my_markets.sentences import shares_in_words, span_in_words

_COLOURS = {"sell": "bold red", "add": "bold green", "look": "bold yellow", "hold": ""}
_CONFIRMING = "Its price has moved, and is being confirmed. If it stays there, you get an alert."


def show_holdings(report: HoldingsList) -> None:
    if not report.sources:
        say("Nothing is held yet. See `mesh holdings --help`: add, import or follow.")
        return
    for line in report.holdings:
        _show_holding(line)
    if (totals := report.totals).count:
        say(
            f"{totals.count} in real money: worth ${totals.worth_usd:,.2f}, "
            f"profit {totals.profit_usd:+,.2f} where the cost is known."
        )
    for source in report.sources:
        count = sum(line.source == source.name for line in report.holdings)
        say(f"{source.name}: {count}, read {source.read_at:%Y-%m-%d %H:%M} UTC", "dim")
        for remark in filter(None, [source.trouble, *source.skipped[:5]]):
            say_indented(remark, "yellow")
        if more := len(source.skipped[5:]):
            say_indented(f"and {more} more, which --json lists", "yellow")
    show_later_prices(report.later_prices)


def _show_holding(line: HoldingLine) -> None:
    out.print(Text(line.question, "bold"))
    if line.advice:
        said = f"{line.advice.sentence} (duel {line.advice.duel_id[:8]})"
        say_indented(said, _COLOURS[line.advice.action])
    say_indented(_position(line))
    if line.is_confirming_move:
        say_indented(_CONFIRMING, "yellow")
    for said in (*other_price_lines(line.other_prices), *proposal_lines(line.proposed_matches)):
        say_indented(said)
    if line.running_duel_id:
        say(f"  Duel {line.running_duel_id[:8]} is running.")
    elif line.status == "open" and not line.advice:
        say(f"  No duel yet: `run-duel {line.market_id}`")
    if line.trouble or line.is_price_old:
        age = f"This price is from {span_in_words(now() - line.priced_at)} ago"
        say_indented(sentences(age, line.trouble), "yellow")
    say(f"  {line.market_id} · {line.source}\n", "dim")


def held_lines(report: DuelReport) -> list[str]:
    """Return each holding with its answer, without what the verdict above it has said."""
    debated = report.market.named(report.framing.bull_outcome)
    is_cautioned = report.advice and report.advice.action == "look"
    lines = []
    for line in report.holdings:
        lines.append(_position(line, named=line.market_id != report.market_id))
        if advice := line.advice:
            is_debated = line.market_id in (report.market_id, debated and debated.contract)
            is_said = is_debated and (is_cautioned or advice.action != "look")
            lines.append(sentences(advice.headline, advice.remark if is_said else advice.reason))
    return lines


def _position(line: HoldingLine, *, named: bool = False) -> str:
    def money(amount: Decimal) -> str:
        return f"{amount:,.0f} in play money" if line.play_money else f"${amount:,.2f}"

    parts = [f"{shares_in_words(line.shares)} {line.side}"]
    if named:
        parts[0] += f' on "{line.question}"'
    if line.cost is not None:
        parts[0] += f", bought at {in_cents(line.cost / line.shares)}"
    if line.status != "open":
        parts.append("awaiting its result" if line.status == "closed" else line.status)
    elif line.sell_price is not None:
        doubt = ", if the best bid is large enough" * (line.priced_by == AT_QUOTE)
        parts.append(f"sells for {in_cents(line.sell_price)} after fees{doubt}")
    if line.unsold_shares:
        parts.append(f"nobody bids for {shares_in_words(line.unsold_shares)}")
    if line.worth is not None:
        profit = "" if line.profit is None else f" ({line.profit:+,.2f})"
        parts.append(f"worth {money(line.worth)}{profit}")
    return "; ".join(parts)
