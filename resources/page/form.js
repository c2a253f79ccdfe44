// One case, typed into a form. The answer shown is always that of the values shown.
const form = byId("fields");
const glance = byId("glance");

const fields = columns.map((column, place) => {
  const field = FIELDS[column.field](column);
  const under = element("div", { className: "under", id: `under-${place}` });
  Object.assign(field.control, { id: `field-${place}`, autocomplete: "off" }).setAttribute(
    "aria-describedby",
    under.id,
  );
  const name = element("label", { htmlFor: field.control.id }, column.name);
  const box = element(
    "div",
    { className: `field ${field.wide ? "wide" : ""}` },
    name,
    element("div", { className: "control" }, field.control, field.extra),
    under,
  );
  form.append(box);
  return { ...field, column, box, under };
});
const isExample = ({ box }) => box.classList.contains("example");

function explain({ control, under, hint }, { fault, meanings = [], echo }, notes) {
  const lines = fault ? [fault] : [echo, ...notes].filter(Boolean);
  const choose = (text) => () => (enter(control, text), control.focus());
  under.replaceChildren(
    ...(lines.length ? lines : [hint]).map((words) => element("div", {}, words)),
    ...meanings.map(([words, text]) => button(words, choose(text))),
  );
  under.dataset.tone = fault || notes.length ? "warning" : echo ? "accent" : "";
  control.ariaInvalid = String(Boolean(fault));
}

// On a phone the card is below the form, so a slim bar above it keeps the answer in sight.
function summarise(result, warnings, otherwise) {
  if (!result) return glance.replaceChildren(element("span", { className: "muted" }, otherwise));
  const [first] = LEADING;
  const value = result.answers.get(first.name);
  const chance = chanceOf(first, result.answers);
  const more = button(
    warnings.length ? counted(warnings.length, "note") : "Details",
    () => card.scrollIntoView({ block: "center" }),
    warnings.length ? "warning" : "",
  );
  const words = element(
    "span",
    {},
    element("small", {}, first.subject || first.name),
    element("strong", {}, written(first, value)),
    chance !== undefined && ` ${percent(chance)}`,
  );
  glance.replaceChildren(words, more);
}

function update() {
  const reads = fields.map((field) => field.read());
  const faulty = fields.filter((_, place) => reads[place].fault);
  const empty = fields.filter(({ control }) => !control.value.trim());
  const result = faulty.length || empty.length === fields.length ? null : answerRow(reads.map(({ cell }) => cell));
  const notesOf = (field) => result?.notes.filter((words) => field.column.notes.includes(words)) ?? [];
  fields.forEach((field, place) => explain(field, reads[place], empty.includes(field) ? [] : notesOf(field)));
  const names = (some) => listed(some.map(({ column }) => column.name));
  byId("clear").disabled = empty.length === fields.length;
  if (!result) {
    const reason = faulty.length
      ? `Check what is typed for ${names(faulty)}.`
      : "Fill in the values to see the answer.";
    showNone(reason);
    return summarise(null, [], reason);
  }
  const [examples, said] = [fields.filter(isExample), empty.flatMap(notesOf)];
  const notes = [
    ...reads.map(({ remark }) => remark).filter(Boolean),
    ...result.notes.filter((words) => !said.includes(words)),
  ];
  const warnings = [
    examples.length &&
      (examples.length === fields.length
        ? "This is only an example, made of typical values."
        : `Still example values, not yours: ${names(examples)}.`),
    empty.length && `Less sure: nothing is filled in for ${names(empty)}.`,
    ...lessSure(noteOf(notes, empty.length ? "" : result.strange)),
  ].filter(Boolean);
  show(result, warnings);
  summarise(result, warnings);
}

// A browser that puts values back after Back or Reload tells nobody, so the page keeps them itself.
function changed() {
  update();
  history.replaceState(
    fields.map((field) => [field.column.name, field.control.value, isExample(field)]),
    "",
  );
}

function restore() {
  for (const { column, control, box } of fields) {
    const [, value = "", example = false] = history.state?.find(([name]) => name === column.name) ?? [];
    control.value = value;
    box.classList.toggle("example", example);
  }
  update();
}

let pause;
form.addEventListener("input", ({ target }) => {
  target.closest(".field").classList.remove("example");
  clearTimeout(pause);
  if (!(model.input.pretrained && target.matches("textarea"))) return changed();
  // A pretrained network takes too long to read a text at every key.
  showNone("The answer comes when you stop typing.");
  summarise(null, [], "The answer comes when you stop typing.");
  pause = setTimeout(changed, 600);
});
// Typing replaces an example, and does not add to it.
form.addEventListener("beforeinput", ({ target }) => target.closest(".example") && target.select());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches("input"))
    (fields[fields.findIndex(({ control }) => control === target) + 1]?.control ?? card).focus();
});
// Typing must not go on under the bar.
form.addEventListener("keyup", ({ target }) => target.closest(".field").scrollIntoView({ block: "nearest" }));
byId("example").onclick = () => {
  for (const { control, example, box } of fields.filter(({ control, example }) => example && !control.value.trim())) {
    control.value = example;
    box.classList.add("example");
  }
  changed();
};
byId("example").hidden = !fields.some(({ example }) => example);
byId("clear").onclick = () => {
  history.replaceState(null, "");
  restore();
};
addEventListener("pageshow", restore);
