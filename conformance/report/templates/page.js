for (const input of document.querySelectorAll("input[data-filters]")) {
  const scope = document.getElementById(input.dataset.filters);
  const box = input.closest(".search");
  const items = [...scope.querySelectorAll(".item")];
  let texts;
  box.hidden = false;
  input.addEventListener("input", () => {
    texts ??= items.map((item) => item.textContent.toLowerCase());
    const words = input.value.toLowerCase().split(/\s+/);
    items.forEach((item, index) => {
      item.hidden = !words.every((word) => texts[index].includes(word));
    });
    for (const group of scope.querySelectorAll(".group")) {
      group.hidden = !group.querySelector(".item:not([hidden])");
    }
    box.querySelector("output").value = `${items.filter((item) => !item.hidden).length} / ${items.length}`;
  });
}

// A link to a folded part unfolds it.
function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("hashchange", unfold);
unfold();
