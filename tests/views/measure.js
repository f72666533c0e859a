// Logs an error for each label that is clipped or overlaps another, then that it has finished.
const box = (element) => element.getBoundingClientRect();
const inside = (a, b) =>
  a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
// A line's box is taller than its letters, by an amount that depends on the font.
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && Math.abs(a.top + a.bottom - b.top - b.bottom) < 20;

for (const details of document.querySelectorAll("details")) details.open = true;
if (document.documentElement.scrollWidth > innerWidth) console.error("the page scrolls sideways");

for (const svg of document.querySelectorAll("svg")) {
  const texts = [...svg.querySelectorAll("text")].map((text) => [text, box(text)]);
  texts.forEach(([text, place], index) => {
    const frame = text.closest("g")?.querySelector(".card") ?? text.closest(".treespec, section");
    if (!inside(place, box(frame))) console.error(`clipped: ${text.textContent}`);
    if (texts.slice(0, index).some(([, other]) => overlap(place, other)))
      console.error(`overlaps: ${text.textContent}`);
  });
}
console.log("measured");
