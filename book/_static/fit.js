// Makes wide things fit a narrow page.
(() => {
  const SMALLEST = 12; // pixels
  const article = document.querySelector("article");
  if (!article) return;

  // The width of a line of text around this element. An inline ancestor has none of its own.
  function lineWidth(element) {
    let block = element.parentElement;
    while (getComputedStyle(block).display === "inline") block = block.parentElement;
    const style = getComputedStyle(block);
    return block.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  }

  // MathJax does not break lines, so shrink a formula that is too wide. Past a point it scrolls.
  function fitMaths() {
    const boxes = [...article.querySelectorAll("div.math, span.formula")];
    const sizes = boxes.map((box) => {
      const drawn = box.querySelector("mjx-math, svg");
      const needed = drawn && (box.matches("span") ? box : drawn).getBoundingClientRect().width;
      return [box, needed, lineWidth(box), parseFloat(getComputedStyle(box).fontSize)];
    });
    for (const [box, needed, room, size] of sizes) {
      if (!(room > 0 && needed > room + 1)) continue;
      box.classList.add("wide");
      box.style.fontSize = `${Math.max(SMALLEST, (0.98 * size * room) / needed)}px`;
    }
  }

  // A table with no room for its columns becomes a list, with each cell under its column's name.
  function fitTables() {
    for (const table of article.querySelectorAll("table.table")) {
      const names = [...table.querySelectorAll("thead th")].map((head) => (head.querySelector(".math") ? "" : head.textContent));
      for (const cell of table.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex] ?? "";
      table.classList.remove("stacked");
      const overflows = table.offsetWidth > table.parentElement.clientWidth + 1;
      table.classList.toggle("stacked", overflows && names.slice(1).every(Boolean));
    }
  }

  // A printed table that holds sentences, as a holdout's does, is set like the text's own tables.
  for (const table of article.querySelectorAll(".cell_output table:not(:has(tbody th))"))
    if ([...table.querySelectorAll("td")].some((cell) => cell.textContent.length > 32)) table.className = "table";

  // Printed sentences wrap. Printed columns would be scrambled, so they scroll.
  for (const output of article.querySelectorAll(".cell_output pre"))
    output.classList.toggle("columns", output.textContent.match(/^.*\S {2,}\S/gm)?.length > 1);

  function fit() {
    for (const box of article.querySelectorAll(".math.wide, .formula.wide")) box.classList.remove("wide"), (box.style.fontSize = "");
    fitTables();
    fitMaths();
    dispatchEvent(new Event("fitted"));
  }

  let frame, width;
  const fitSoon = () => (cancelAnimationFrame(frame), (frame = requestAnimationFrame(fit)));
  // Not on every resize: a phone fires one whenever its address bar slides away.
  new ResizeObserver(() => width !== article.clientWidth && ((width = article.clientWidth), fitSoon())).observe(article);
  addEventListener("typeset", fitSoon);
  document.fonts.addEventListener("loadingdone", fitSoon);
  addEventListener("load", () => document.fonts.ready.then(fitSoon)); // Safari fires no loadingdone
  addEventListener("toggle", fitSoon, true); // a folded solution has no width until it opens
})();
