// Files and fields on their way to the service.

const tablesOf = (role) => (role === "workbook" ? ["edges", "traits"] : [role]);

export class Draft {
  /** Each is `{ file, role, rows, synthetic, id }`. */
  files = [];
  /** A list of texts for each field. */
  values = {};

  reset() {
    this.files = [];
    this.values = {};
  }

  get synthetic() {
    return this.files.some((entry) => entry.synthetic);
  }

  given(field) {
    return (this.values[field] ?? []).filter(Boolean);
  }

  filesFor(...tables) {
    return this.files.filter(({ role }) => tablesOf(role).some((table) => tables.includes(table)));
  }

  get linkFiles() {
    return this.filesFor("edges", "layers");
  }

  headingsOf(table) {
    const [entry] = table === "edges" ? this.linkFiles : this.filesFor(table);
    return entry?.rows[0]?.filter(Boolean) ?? [];
  }

  /** `defaults` are sent for fields that the user left blank. */
  asForm(defaults = {}) {
    const form = new FormData();
    for (const { file, role } of this.files) {
      for (const table of tablesOf(role)) form.append(table, file);
    }
    for (const field of Object.keys(this.values)) {
      for (const value of this.given(field)) form.append(field, value);
    }
    for (const [field, value] of Object.entries(defaults)) {
      if (!form.has(field)) form.append(field, value);
    }
    return form;
  }

  /** Why the files' roles do not go together, if they do not. */
  get clash() {
    if (this.filesFor("edges").length && this.filesFor("layers").length) {
      return "Mark the files of links all as time layers, or all as links to pool.";
    }
    const doubled = ["absences", "pairs", "effort", "pair_traits"].find((table) => this.filesFor(table).length > 1);
    return doubled && `Only one file can hold the ${doubled.replace("_", " ")}. Remove one, or say what else it holds.`;
  }
}

/** The next job. It outlives its view, so a look at past jobs loses nothing. */
export const newJob = new Draft();
