// What more than one view reads.

import { HEARTBEAT, watch } from "./poll.js";
import { remembered } from "./preferences.js";

/** With no planner to store it, this browser remembers that the welcome was dismissed. */
export const welcomed = remembered("welcomed");

/** @returns {Resource<Api.Setup>} */
export const setup = () => watch(HEARTBEAT);

/** @returns {Resource<Api.ManagerState>} */
export const manager = () => watch("/api/manager/state");

/** @param {number} days @returns {Resource<Api.SpendHistory>} */
export const spend = (days) => watch(`/api/spend?days=${days}`, 10_000);
