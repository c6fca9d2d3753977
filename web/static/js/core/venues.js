// The venues, as the gateway lists them.

import { watch } from "./poll.js";

/** @returns {Resource<Api.VenueList>} */
export const readVenues = () => watch("/api/venues", 60_000);

/** Returns the venues, or none until the gateway has answered. */
export const venueList = () => readVenues().data?.venues ?? [];

/** Returns the venues as a field's options. @returns {[string, string][]} */
export const venueOptions = () => venueList().map(({ name, title }) => [name, title]);

/** Whether a market is traded anywhere. @param {{ venue: string }} market */
export const hasAVenue = ({ venue }) =>
  !["question", "example", "file", "backtest"].includes(venue);

/** Whether only the best price was read, and not how many shares it is for. @param {string | null} pricedBy */
export const isAtQuote = (pricedBy) => !!pricedBy?.endsWith("depth unknown");
