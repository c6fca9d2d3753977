// What more than one view reads.

import { ALERTS, HEARTBEAT, watch } from "./poll.js";
import { remembered } from "./preferences.js";

/** Stands for the example in a duel's address. No duel's id can hold a tilde. */
export const EXAMPLE_DUEL = "~example";

/** @returns {Resource<Api.Setup>} */
export const setup = () => watch(HEARTBEAT);

/** @returns {Resource<Api.ManagerState>} */
export const manager = () => watch("/api/manager/state");

/** The assistant's proposals that nobody has decided on. */
export const openProposals = () =>
  manager().data?.llmManager.pendingActions.filter(({ status }) => status === "open") ?? [];

/** @returns {Resource<Api.AlertList>} */
export const alertList = () => watch(ALERTS, 5000);

/** The time of the newest alert that was marked as read in this browser. */
export const readUpTo = remembered("alerts-read");

export const unreadAlerts = () =>
  alertList().data?.alerts.filter(({ at }) => Date.parse(at) > Number(readUpTo.get())) ?? [];

/** @param {number} days @returns {Resource<Api.SpendHistory>} */
export const spend = (days) => watch(`/api/spend?days=${days}`, 10_000);
