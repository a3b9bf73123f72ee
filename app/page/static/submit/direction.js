// Turning the links round.

/** Sets the fields that reverse the reading. False if only the user can say which columns are meant. */
export function reverse(draft, network) {
  const [sources, targets, [rows]] = ["source_column", "target_column", "rows"].map((field) => draft.given(field));
  const assumed = network.warnings.find(({ code }) => code === "direction_assumed");
  const twoColumns = draft.linkFiles.every((entry) => entry.rows[0]?.length === 2);
  if (sources.length && targets.length) {
    Object.assign(draft.values, { source_column: targets, target_column: sources });
  } else if (rows || assumed?.message.includes("add rows=source")) {
    draft.values.rows = [rows === "target" ? "source" : "target"];
  } else if (assumed && twoColumns) {
    Object.assign(draft.values, { source_column: ["2"], target_column: ["1"] });
  } else {
    return false;
  }
  return true;
}
