from decimal import Decimal

from mesh.runtime_folder import SupervisorState
from shared.config.settings import Settings
from shared.duel.lineup import Lineup
from shared.duel.options import DuelOptions
from shared.markets.offline import example_market
from shared.services.duels.costs import depth_costs, likely_cost


def costs(mesh=None, **settings):
    return depth_costs(DuelOptions(), Settings(**settings), mesh)


def test_a_standard_duel_with_claude_costs_under_twenty_five_cents():
    quick, standard, deep = costs(mesh_model="anthropic").depths
    assert (quick.model_calls, quick.web_searches) == (5, 0)
    assert 0 < quick.cost_usd < standard.cost_usd < deep.cost_usd
    assert standard.cost_usd <= Decimal("0.25") < standard.worst_usd


def test_thinking_is_counted_only_for_a_model_that_thinks():
    def tokens(**settings):
        return costs(**settings).depths[0].tokens

    plain = tokens(mesh_model="anthropic:claude-sonnet-4-5")
    assert tokens(mesh_model="anthropic") == plain + 4 * 300 + 2000
    assert tokens(mesh_model="anthropic", mesh_effort="medium") == plain + 5 * 1000


def test_the_baseline_is_free_and_an_unknown_price_is_never_shown_as_known():
    assert {each.in_words() for each in costs().depths} == {"nothing"}
    assert costs(mesh_model="ollama").depths[1].in_words().endswith("tokens, unpriced")
    assert costs(mesh_model="openai:unheard-of").depths[1].in_words().endswith("an assumed price")


def test_what_this_shell_leaves_open_is_priced_as_the_running_mesh_has_it():
    lineup = Lineup(bull="openai", bear="openai", judge="openai").model_dump_json()
    mesh = SupervisorState.model_construct(facts={"lineup": lineup, "depth": "deep"})
    assert (costs(mesh).default, costs(mesh).models) == ("deep", "openai")
    assert costs(mesh, mesh_depth="quick").default == "quick"


def test_a_backtests_estimate_holds_no_research():
    settings = Settings(mesh_model="anthropic")
    row = example_market().model_copy(update={"venue": "backtest"})
    cost = likely_cost(DuelOptions().settled(settings).pinned(settings), settings, row)
    assert (cost.depth, cost.model_calls, cost.web_searches) == ("standard", 6, 0)
