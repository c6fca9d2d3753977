// Restating a duel's figures as chances of the one outcome that its page is about.

/** The outcome that the answer names or, until there is one, the bull's. @param {Api.DuelReport} duel */
export const subjectOf = (duel) => duel.advice?.side.outcome ?? backed(duel, "bull");

/** A whole event's verdict may be on another outcome than the one debated. @param {Api.DuelReport} duel @param {Role} role */
export function backed({ framing }, role) {
  if (!framing.event) return framing[`${role}_outcome`];
  return role === "bull" ? framing.event.debated : `No on ${framing.event.debated}`;
}

/** Returns the chance of `outcome` as the subject's if that is its other side, or else as it is.
 * @param {Api.DuelReport} duel @param {string} outcome @param {number} chance */
export function restated(duel, outcome, chance) {
  const subject = subjectOf(duel);
  const isOtherSide =
    subject === `No on ${outcome}` || (duel.framing.mode === "binary" && subject !== outcome);
  return isOtherSide ? { outcome: subject, chance: 1 - chance } : { outcome, chance };
}

/** Only in a head-to-head does the bear estimate its own outcome. @param {Api.DuelReport} duel @param {Api.TurnRecord} turn */
export const estimate = (duel, { role, probability }) =>
  restated(duel, backed(duel, duel.framing.mode === "head-to-head" ? role : "bull"), probability);

/** Returns the subject's chance in a forecast, if it gives one. @param {Api.DuelReport} duel @param {Record<string, number>} chances */
export const subjectChance = (duel, chances) =>
  chances[subjectOf(duel)] ??
  Object.entries(chances)
    .map(([outcome, chance]) => restated(duel, outcome, chance))
    .find(({ outcome }) => outcome === subjectOf(duel))?.chance;

/** @param {Api.DuelReport} duel */
export const formulaChances = (duel) =>
  duel.notes.flatMap(({ findings }) => {
    const chance = subjectChance(duel, findings?.forecast?.probabilities ?? {});
    return chance === undefined ? [] : [{ chance, caveat: findings?.forecast?.caveat }];
  });
