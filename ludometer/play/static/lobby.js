// The form for a new game shows only what applies. It also works without this.
const entrants = [...document.querySelectorAll(".entrant")];

function tidy() {
  const people = entrants.filter((row) => row.querySelector("select").value === "human");
  for (const row of entrants) row.classList.toggle("computer", !people.includes(row));
  document.getElementById("screens").hidden = people.length < 2;
}

addEventListener("change", tidy);
addEventListener("pageshow", tidy);

const resume = document.getElementById("resume");
resume.hidden = !sessionStorage.table;
resume.href = sessionStorage.table ?? "/";
