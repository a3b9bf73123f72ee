// The first rows of a text file, to show and to suggest columns from. The service does the real reading.

const BYTES = 32_000;
const ROWS = 4;
const SEPARATORS = [",", "\t", ";", "|"];

/** No rows for a workbook, a graph file or anything else that is not plainly a table. */
export async function firstRows(file) {
  const text = await file.slice(0, BYTES).text();
  if (text.includes("\0") || /^\s*[<*]/.test(text)) return [];
  const lines = text
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() && !/^[#%]/.test(line))
    .slice(0, ROWS);
  const readings = SEPARATORS.map((separator) => lines.map((line) => cells(line, separator)));
  const even = readings.filter(
    (rows) => rows[0]?.length > 1 && rows.every((row) => row.length === rows[0].length),
  );
  return even.sort((one, other) => other[0].length - one[0].length)[0] ?? [];
}

function cells(line, separator) {
  const cell = new RegExp(`[${separator}](?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  return [...(separator + line).matchAll(cell)].map(
    ([, quoted, bare]) => bare?.trim() ?? quoted.replaceAll('""', '"'),
  );
}
