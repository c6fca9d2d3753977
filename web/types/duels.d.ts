// Names that will be read from the generated types.

type Overview = Api.Overview;
type Scoreboard = Api.Scoreboard;
type Standing = Api.Standing;
type Timeline = Api.Timeline;
