// Names that will be read from the generated types.

type DuelReport = Api.DuelReport;
type Assessment = Api.Assessment;
type Bet = Api.Bet;
type Overview = Api.Overview;
type Scoreboard = Api.Scoreboard;
type Standing = Api.Standing;
type Timeline = Api.Timeline;
type Outlay = Api.Outlay;
