// The heat map, the lists of who needs help, and the choice of an examinee.
const ONE_CLASS = 40; // so few examinees are always listed in full
const ROWS = examinees.length <= ONE_CLASS ? ONE_CLASS : 20;
const MOST_PRINTED = 500;
const NAMES = examinees.length <= ONE_CLASS ? ONE_CLASS : 12; // in a list, before "and more"
const columns = $$("#heat-map th[data-column]");
const collator = new Intl.Collator(undefined, { numeric: true });
const figure = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const view = { sorted: examinees, matching: examinees, first: 0, chosen: null };

// What is unknown goes last in either direction: no evidence is not a low score.
function compare(first, second, direction) {
  if (first === null || second === null) return (first === null) - (second === null);
  return direction * (typeof first === "string" ? collator.compare(first, second) : first - second);
}

// Marks a heading as the one that its table is sorted by, and gives 1 for ascending or -1.
function sortDirection(heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  return ascending ? 1 : -1;
}

function nameButton(examinee) {
  const button = element("button", examinee.name, "person");
  button.onclick = () => {
    choose(examinee);
    $("#card").focus({ preventScroll: true });
    $("#examinee").scrollIntoView();
  };
  return button;
}

function choose(examinee) {
  view.chosen = examinee;
  $("#card").replaceChildren(cardOf(examinee));
  updateSteps();
}

function neighbour(step) {
  return view.matching[view.matching.indexOf(view.chosen) + step];
}

function updateSteps() {
  $("#before").disabled = !neighbour(-1);
  $("#after").disabled = !neighbour(1);
}

function skillCell([estimate, lower, upper, verdict]) {
  const mark = { [verdicts.STRENGTH]: " ▲", [verdicts.WEAKNESS]: " ▼" }[verdict] ?? "";
  const cell =
    estimate === null
      ? element("td", verdict === verdicts.CANNOT_TELL ? "?" : "–", "unknown")
      : element("td", estimate + mark, `band${Math.min(4, Math.floor(estimate / 20))}`);
  cell.title = `${lower === null ? "" : `Likely range ${lower}–${upper}%`} ${frame.labels[verdict]}`.trim();
  return cell;
}

function heatRow(examinee) {
  const row = element("tr");
  row.append(
    element("th"),
    element("td", examinee.n_answers),
    element("td", examinee.score === null ? "no evidence" : `${examinee.score}%`),
    ...examinee.skills.map(skillCell),
  );
  if (columns.at(-1).dataset.column === "ability") row.append(element("td", examinee.ability?.toFixed(2).replace("-", "−") ?? "–"));
  row.firstChild.append(nameButton(examinee));
  return row;
}

function drawHeatMap(first = view.first, count = ROWS) {
  const total = view.matching.length;
  const rows = view.matching.slice(first, first + count);
  $("#heat-map tbody").replaceChildren(...rows.map(heatRow));
  const part = rows.length < total ? `${first + 1}–${first + rows.length} of ` : "";
  $("#showing").textContent = total ? part + counted(total, "examinee") : "Nobody matches.";
  $("#previous").disabled = first === 0;
  $("#next").disabled = first + count >= total;
  $("#previous").hidden = $("#next").hidden = total <= count;
  $("#print-all").textContent = `Print ${counted(total, "handout")}`;
  $("#print-all").hidden = total === 0 || total > MOST_PRINTED;
}

function search() {
  const wanted = plain($("#search").value.trim());
  view.matching = view.sorted.filter(({ name }) => plain(name).includes(wanted));
  const exact = view.matching.find(({ name }) => plain(name) === wanted); // 1 is also in 10, 11, 21 ...
  if (exact) view.matching = [exact, ...view.matching.filter((examinee) => examinee !== exact)];
  drawHeatMap((view.first = 0));
  if (exact || view.matching.length === 1) choose(view.matching[0]);
  updateSteps();
}

function sortBy(heading) {
  const { column } = heading.dataset;
  const value = (examinee) => (column in examinee ? examinee[column] : examinee.skills[column][0]);
  const direction = sortDirection(heading);
  view.sorted = [...examinees].sort((first, second) => compare(value(first), value(second), direction));
  search();
}

function nameList(label, people, count) {
  const list = element("p", "", "people");
  list.append(element("span", `${label} (${figure(people.length)})`, "label"));
  const shown = people.length <= count + 3 ? people : people.slice(0, count);
  for (const examinee of shown) list.append(" ", nameButton(examinee));
  if (shown.length < people.length) {
    const more = element("button", `and ${figure(people.length - shown.length)} more`, "more");
    more.onclick = () => list.replaceWith(nameList(label, people, count + 200));
    list.append(" ", more);
  }
  return list;
}

function drawHelp(count = NAMES) {
  const line = Number($("#line")?.value);
  for (const group of $$("#help details")) {
    const skill = Number(group.dataset.skill);
    const standing = (examinee) => examinee.skills[skill];
    const known = examinees.filter((examinee) => standing(examinee)[0] !== null);
    known.sort((first, second) => standing(first)[0] - standing(second)[0]);
    const under = known.filter((examinee) => standing(examinee)[0] < line);
    const clearly = (examinee) => {
      const [, , upper, verdict] = standing(examinee);
      return upper === null ? verdict === verdicts.NOT_MASTERED : upper < line;
    };
    const lists = {
      Clearly: under.filter(clearly),
      Possibly: under.filter((examinee) => !clearly(examinee)),
      "Weak spot": known.filter((examinee) => standing(examinee)[3] === verdicts.WEAKNESS),
    };
    const filled = Object.entries(lists).filter(([, people]) => people.length);
    $("summary .hint", group).textContent = known.length
      ? `${figure(under.length)} of ${figure(known.length)} under ${line}%`
      : "no evidence";
    $("div", group).replaceChildren(...filled.map(([label, people]) => nameList(label, people, count)));
  }
}

for (const heading of columns) heading.onclick = () => sortBy(heading);
$("#search").oninput = search;
$("#line")?.addEventListener("change", () => drawHelp());
$("#previous").onclick = () => drawHeatMap((view.first -= ROWS));
$("#next").onclick = () => drawHeatMap((view.first += ROWS));
$("#before").onclick = () => choose(neighbour(-1));
$("#after").onclick = () => choose(neighbour(1));
$("#print-one").onclick = () => printHandouts([view.chosen]);
$("#print-all").onclick = () => printHandouts(view.matching);

// Paper cannot be paged through or unfolded.
addEventListener("beforeprint", () => {
  if ($("#sheets").children.length) return; // only handouts are being printed
  const closed = $$("details:not([open])");
  for (const each of closed) each.open = true;
  if (view.matching.length <= MOST_PRINTED) drawHeatMap(0, MOST_PRINTED);
  if (examinees.length <= MOST_PRINTED) drawHelp(MOST_PRINTED);
  const restore = () => {
    for (const each of closed) each.open = false;
    drawHeatMap();
    drawHelp();
  };
  addEventListener("afterprint", restore, { once: true });
});

drawHeatMap();
drawHelp();
choose(examinees[0]);
