// Fills in the blank card of card.html. Users' text goes into the page through textContent alone.
"use strict";
const { examinees, lines, verdicts, frame } = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function skillRow(blank, place, [estimate, lower, upper, verdict]) {
  const row = blank.cloneNode(true);
  for (const [name, value] of Object.entries({ estimate, lower, upper, average: frame.average?.[place] })) {
    row.style.setProperty(`--${name}`, `${value ?? 0}%`);
  }
  row.classList.toggle("unknown", estimate === null);
  $(".name", row).textContent = frame.skills[place];
  $(".value b", row).textContent = estimate === null ? "" : `${estimate}%`;
  $(".value small", row).textContent = lower === null ? "" : `${lower}–${upper}`;
  $(".verdict", row).textContent = frame.labels[verdict];
  return row;
}

function cardOf(examinee) {
  const card = $("#blank-card").content.firstElementChild.cloneNode(true);
  $("h2", card).textContent = examinee.name;
  for (const list of $$("[data-lines]", card)) {
    const numbers = examinee.lines[list.dataset.lines];
    if (numbers) list.append(...numbers.map((number) => element("li", lines[number])));
    else list.closest(".advice section")?.remove();
  }
  const blank = $(".skill", card);
  blank?.replaceWith(...examinee.shown.map((place) => skillRow(blank, place, examinee.skills[place])));
  const estimates = examinee.skills.map(([estimate]) => estimate);
  const points = frame.spokes.map(([x, y], place) => `${x * estimates[place]},${y * estimates[place]}`);
  $(".radar .own", card)?.setAttribute("points", points.join(" "));
  if (estimates.includes(null)) $(".radar", card)?.remove();
  if (!examinee.shown.length) $(".profile", card)?.remove();
  return card;
}

// Prints a sheet for each of these examinees, and nothing else of the page.
function printHandouts(chosen) {
  const title = document.title;
  document.title = "Exam feedback"; // browsers print the title, and a file's name may name someone
  $("#sheets").replaceChildren(...chosen.map(cardOf));
  const restore = () => {
    $("#sheets").replaceChildren();
    document.title = title;
  };
  addEventListener("afterprint", restore, { once: true });
  print();
}
