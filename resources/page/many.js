// Many rows, pasted or from a CSV file, and their answers saved beside them.
const results = byId("results");
const ROWS_SHOWN = 100;
let asked; // the latest question: its name, text or file, and what the person has settled about it

function turnTo(view) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.ariaSelected = String(tab.dataset.view === view);
    byId(tab.dataset.view).hidden = tab.dataset.view !== view;
  }
}

async function ask(question) {
  asked = question = { mapping: new Map(), chosen: new Map(), ...question };
  turnTo("many");
  const again = (changes) => ask({ ...question, ...changes });
  const progress = element("progress", { value: 0 });
  results.replaceChildren(
    element(
      "div",
      { className: "heading" },
      progress,
      button("Cancel", () => ((asked = null), results.replaceChildren())),
    ),
  );
  const notices = [];
  try {
    const text = question.text ?? (await textOf(question.file, question.encoding ?? "utf-8"));
    if (question !== asked) return;
    // Excel's plain CSV is not UTF-8, and does not say what it is.
    if (question.file && !question.encoding && text.includes("\ufffd")) return again({ encoding: "windows-1252" });
    if (question.encoding) {
      const letters = menu("Letters", SPELLINGS.encodings, question.encoding, (encoding) => again({ encoding }));
      notices.push(
        notice("info", "The file does not say which letters it uses. If some look wrong, choose others.", letters),
      );
    }
    const table = findTable(text, columns, question.mapping);
    if (!table.rows)
      return results.replaceChildren(
        ...notices,
        ...matching(table, (pair) => again({ mapping: new Map([...question.mapping, pair]) })),
      );
    const read = readTable(table, question.chosen);
    const answered = [];
    for (let due = 0; answered.length < table.rows.length;) {
      answered.push(answerAt(answered.length, read));
      if (performance.now() < due) continue;
      progress.value = answered.length / table.rows.length;
      await new Promise((later) => setTimeout(later));
      if (question !== asked) return;
      due = performance.now() + 50;
    }
    notices.push(
      ...[...question.mapping].map(([name, other]) => notice("info", `${quoted(other)} is used as ${quoted(name)}.`)),
      ...table.leftOut.map((words) => notice("warning", words)),
      ...read.columns
        .filter(({ doubt }) => doubt)
        .map((own) =>
          doubtNotice(own, () => again({ chosen: new Map([...question.chosen, [own.column.name, own.doubt.rival]]) })),
        ),
    );
    showRows(question.name, table, read, answered, notices);
  } catch (error) {
    if (question !== asked) return;
    results.replaceChildren(
      ...notices,
      notice(
        "warning",
        `${question.file ? quoted(question.name) : "The pasted text"} cannot be read. ${error.message}`,
      ),
    );
    if (!(error instanceof Refusal)) throw error;
  }
}

function matching({ names, places }, match) {
  const missing = columns.filter((_, place) => places[place] < 0).map(({ name }) => name);
  const spare = [
    ["", "Choose a column"],
    ...names.filter((_, place) => !places.includes(place)).map((name) => [name, name]),
  ];
  const lack = `There ${missing.length > 1 ? "are no columns" : "is no column"} ${listed(missing.map(quoted), 30)}, which the model needs.`;
  const menus = missing.map((name) =>
    element(
      "label",
      { className: "match" },
      name,
      menu(name, spare, "", (other) => match([name, other])),
    ),
  );
  return [
    notice(
      "warning",
      `${lack} Add ${missing.length > 1 ? "them" : "it"}${spare.length > 1 ? ", or say what to use instead" : ""}.`,
    ),
    ...(spare.length > 1 ? menus : []),
  ];
}

function readTable({ names, rows, places, separator }, chosen) {
  const texts = names.map((_, place) => rows.map((row) => row[place]));
  const file = habitsOf(texts, separator, (place) => columns[places.indexOf(place)]);
  const read = columns.map((column, place) => ({
    column,
    texts: texts[places[place]],
    ...readColumn(texts[places[place]], column, file, chosen.get(column.name)),
  }));
  const scaled = read.filter(({ column, cells }) => mayBeInOtherUnits(cells, column));
  return {
    file,
    columns: read,
    notes: scaled.map(({ column }) => `${column.name} may be in other units in this file`),
  };
}

function doubtSentence({ column, doubt }) {
  const reading = `In ${quoted(column.name)}, ${quoted(doubt.text)} is read as ${writtenCell(doubt.value, column)}`;
  return doubt.sure ? reading : `${reading}. This is ambiguous: it could also be ${writtenCell(doubt.other, column)}`;
}

const doubtNotice = (read, change) =>
  notice(
    read.doubt.sure ? "info" : "warning",
    `${doubtSentence(read)}.`,
    button(`It is ${writtenCell(read.doubt.other, read.column)}`, change),
  );

function answerAt(row, read) {
  const { answers, notes, strange } = answerRow(read.columns.map(({ cells }) => cells[row]));
  const own = read.columns
    .filter(({ texts }) => texts[row])
    .flatMap((each) => [
      each.faults[row] && `${each.column.name}: ${quoted(each.texts[row])} ${each.faults[row]}, and counts as a gap`,
      each.remark,
      each.doubt && !each.doubt.sure && doubtSentence(each),
    ]);
  return { answers, note: noteOf([...own.filter(Boolean), ...notes, ...read.notes], strange) };
}

function showRows(name, table, read, answered, notices) {
  const noted = [...answered.keys()].filter((row) => answered[row].note);
  const sheet = element("div", { className: "sheet", tabIndex: 0 });
  const rest = element("small", {});
  const only = element("input", { type: "checkbox", onchange: fill });
  function fill() {
    const rows = only.checked ? noted : [...answered.keys()];
    sheet.replaceChildren(answerTable(table, answered, rows.slice(0, ROWS_SHOWN), noted.length > 0));
    rest.textContent =
      rows.length > ROWS_SHOWN ? `The first ${ROWS_SHOWN} are shown. The saved file has them all.` : "";
  }
  // A browser's language is not always the computer's, but the rows come from the person's own spreadsheet.
  let decimal = table.separator === ";" || read.file.decimal().value === "," ? "," : LOCAL_DECIMAL;
  const kinds = menu(
    "How numbers are saved",
    [
      [".", "Numbers as 1.5"],
      [",", "Numbers as 1,5"],
    ],
    decimal,
    (mark) => (decimal = mark),
  );
  const save = () =>
    saveCsv(
      `${name.replace(/\.\w+$/, "")} with answers.csv`,
      savedRows(table, read, answered, decimal),
      DIALECTS[decimal],
    );
  const title = element(
    "div",
    {},
    element("strong", {}, `${counted(answered.length, "row")} answered`),
    element("small", {}, name),
  );
  const filter = element(
    "label",
    { className: "tick", hidden: !noted.length },
    only,
    `Show only the ${counted(noted.length, "row")} with a note`,
  );
  results.replaceChildren(
    element("div", { className: "heading" }, title, kinds, button("Save answers", save, "primary")),
    ...notices,
    filter,
    sheet,
    rest,
  );
  fill();
  results.firstChild.scrollIntoView({ block: "nearest" });
}

// The answers come first, rounded, and with only the chosen class's probability.
function answerTable({ names, rows, numbers }, answered, shown, withNotes) {
  const main = model.answers.filter(({ role }) => role !== "probability");
  const parts = [
    ["row", "muted", (row) => String(numbers[row])],
    ...main.flatMap((answer) => [
      [answer.name, answer.role, (row) => written(answer, answered[row].answers.get(answer.name))],
      ...(answer.labels.length ? [["probability", "", (row) => percent(chanceOf(answer, answered[row].answers))]] : []),
    ]),
    ...(withNotes ? [["note", "note", (row) => answered[row].note]] : []),
    ...names.map((name, place) => [name, "muted", (row) => rows[row][place]]),
  ];
  const head = element("tr", {}, ...parts.map(([name]) => element("th", {}, name)));
  const lines = shown.map((row) =>
    element("tr", {}, ...parts.map(([, className, textAt]) => element("td", { className }, textAt(row)))),
  );
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
}

// As the app saves them: the rows as they were given, then the answers in full.
function savedRows({ names, rows, places }, read, answered, decimal) {
  const marks = names.map((_, place) => {
    const input = read.columns[places.indexOf(place)];
    return input ? input.mark : read.file.marks[place];
  });
  function inFull({ name, role, labels, numbered, percent, before }, answers) {
    const value = answers.get(name);
    if (numbered) return withMark(value, ".", decimal);
    if (labels.length || role === "probability" || !(percent || before)) return value;
    return before + csvCell(percent ? 100 * value : value, { decimal }) + (percent ? "%" : "");
  }
  const lines = answered.map(({ answers, note }, row) => [
    ...rows[row].map((text, place) => withMark(text, marks[place], decimal)),
    ...model.answers.map((answer) => inFull(answer, answers)),
    note,
  ]);
  return [uniqueNames([...names, ...model.answers.map(({ name }) => name), "note"]), ...lines];
}

const askFile = (file) => file && ask({ name: file.name, file });
const askText = (text) => ask({ name: "Pasted rows", text });

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => turnTo(tab.dataset.view);
byId("needed").textContent = `It needs the column${columns.length > 1 ? "s" : ""} ${listed(
  columns.map(({ name }) => name),
  12,
)}, in any order.`;
byId("open").onclick = () => byId("chooser").click();
byId("chooser").onchange = ({ target }) => {
  askFile(target.files[0]);
  target.value = ""; // so that the same file, once mended, can be chosen again
};
byId("pasted").oninput = ({ target }) => (target.value ? askText(target.value) : results.replaceChildren());
addEventListener("paste", (event) => {
  const [text, [file]] = [event.clipboardData.getData("text/plain"), event.clipboardData.files];
  if (byId("many").hidden && !/[\n\t]/.test(text.trim())) return; // one value, for a field
  event.preventDefault();
  byId("pasted").value = "";
  if (file && !file.type.startsWith("image/")) askFile(file);
  else askText(text);
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  askFile(event.dataTransfer.files[0]);
});
