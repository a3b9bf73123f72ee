// Turning the links round.

/** The fields that reverse a reading, or null if only the user can say which columns are meant. */
export function reversal(draft, network) {
  const [sources, targets, [rows]] = ["source_column", "target_column", "rows"].map((field) =>
    draft.given(field),
  );
  const assumed = network.warnings.find(({ code }) => code === "direction_assumed");
  if (sources.length && targets.length) return { source_column: targets, target_column: sources };
  if (rows || assumed?.message.includes("add rows=source"))
    return { rows: [rows === "target" ? "source" : "target"] };
  const twoColumns = draft.linkFiles.every((entry) => entry.rows[0]?.length === 2);
  return assumed && twoColumns ? { source_column: ["2"], target_column: ["1"] } : null;
}
