// What more than one view reads.

import { HEARTBEAT, watch } from "./poll.js";
import { remembered } from "./preferences.js";

/** With no planner to store it, this browser remembers that the welcome was dismissed. */
export const welcomed = remembered("welcomed");

/** Stands for the example in a duel's address. No duel's id can hold a tilde. */
export const EXAMPLE_DUEL = "~example";

/** @returns {Resource<Api.Setup>} */
export const setup = () => watch(HEARTBEAT);

/** @returns {Resource<Api.ManagerState>} */
export const manager = () => watch("/api/manager/state");

/** @param {number} days @returns {Resource<Api.SpendHistory>} */
export const spend = (days) => watch(`/api/spend?days=${days}`, 10_000);
