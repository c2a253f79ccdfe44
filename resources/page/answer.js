// The model's answer for one row or picture, and the card that shows it.
const card = byId("answer");
const MOST_CLASSES_SHOWN = 5;
const inRole = (role) => model.answers.filter((answer) => answer.role === role);

const LEADING = [...inRole("predicted"), ...inRole("unusualness")];
const headingOf = (subject) => (subject ? `Predicted ${subject}` : "Unusualness");

// `inputOf` makes the network's input, given the function that works out a term.
function answerFor(cells, inputOf) {
  const row = { cells };
  const value = evaluator(row);
  const members = valuesOf(inputOf(value));
  row.outputs = members[0]
    .at(-1)
    .map((_, index) => sum(members.map((values) => values.at(-1)[index])) / members.length);
  const answers = new Map(
    model.answers.map((a) => [a.name, a.labels.length ? a.labels[value(a.value)] : value(a.value)]),
  );
  const notes = model.notes.filter(([when]) => value(when)).map(([, words]) => words);
  return { answers, notes, strange: model.familiarity && isStrange(members[0]) ? model.strange : "" };
}

// A gap or a wild cell makes any row strange, and is the better thing to say.
const noteOf = (notes, strange) => notes.join("; ") || strange;
const percent = (probability) =>
  probability > 0.995 ? ">99%" : probability < 0.005 ? "<1%" : `${Math.round(100 * probability)}%`;

function written({ labels, decimals, percent, before, after }, value) {
  if (labels.length) return value;
  const digits = Math.abs(percent ? 100 * value : value).toLocaleString("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return (value < 0 && /[1-9]/.test(digits) ? "−" : "") + before + localised(digits) + after;
}

function headline(answer, answers) {
  const value = answers.get(answer.name);
  const [low, high] = ["low", "high"].map((role) => answers.get(`${role} ${answer.subject}`));
  const range =
    low === undefined
      ? localised(model.targets[answer.subject].rule)
      : `Between ${written(answer, low)} and ${written(answer, high)}, 9 times in 10`;
  const shown = element("div", { className: "value" }, written(answer, value) + (answers.get("unusual") === "True" ? ", unusual" : ""));
  return element(
    "div",
    {},
    element("h2", {}, headingOf(answer.subject)),
    shown,
    range && element("p", { className: "muted" }, range),
  );
}

// Of the class that was chosen, or undefined for a number.
function chanceOf({ subject, name }, answers) {
  const chosen = model.targets[subject].chances.find(([label]) => label === answers.get(name));
  return chosen && answers.get(chosen[1]);
}

// A class has the colour that it has in the app.
function chances(target, answers) {
  const ranked = model.targets[target].chances.map(([subject, name], place) => ({
    subject,
    place,
    value: answers.get(name),
  }));
  return ranked
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_CLASSES_SHOWN)
    .map(({ subject, place, value }) => {
      const bar = element("div", { className: "bar" });
      Object.assign(bar.style, { width: `${100 * value}%`, background: `var(--class-${place % 10})` });
      const track = element("div", { className: "track" }, bar);
      return element(
        "div",
        { className: "chance" },
        element("span", {}, subject),
        track,
        element("span", {}, percent(value)),
      );
    });
}

// `warnings` are the sentences that go with the answer.
function show({ answers, notes, strange }, warnings) {
  const parts = LEADING.flatMap((answer) => [headline(answer, answers), ...chances(answer.subject, answers)]);
  card.replaceChildren(...parts, ...warnings.map((words) => notice("warning", words)));
  card.dataset.answers = JSON.stringify({ ...Object.fromEntries(answers), note: noteOf(notes, strange) }); // unrounded, for checking
}

const lessSure = (note) => (note ? [`${LEADING[0].subject ? "Less sure" : "Note"}: ${note}.`] : []);

function showNone(reason) {
  const subjects = listed(LEADING.map(({ subject }) => subject));
  const blank = element("div", { className: "value blank", ariaHidden: "true" }, "–");
  card.replaceChildren(
    element("div", {}, element("h2", {}, headingOf(subjects)), blank, element("p", { className: "muted" }, reason)),
  );
  delete card.dataset.answers;
}
