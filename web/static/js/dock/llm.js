import { post } from "../core/api.js";

export const LLM = "/api/manager/llm";

/** @param {string} action @param {object} [body] */
export const tell = (action, body) => post(`${LLM}/${action}`, body);
