// A key works whatever carries it in data-key. In a text field, only Enter and Escape are taken.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const field = event.target.closest("textarea, input:not([type=checkbox])");
  if (field && event.key === "Escape") return field.blur();
  if (field && (event.key !== "Enter" || event.shiftKey)) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("textarea, input[type=search]")) target.focus();
  else target.click();
});

const form = document.querySelector("#mark");
if (form) {
  const items = [...form.querySelectorAll("[name=item]")];
  const { none, comment } = form.elements;
  const tick = (wanted) => items.forEach((item) => (item.checked = wanted(item)));
  const addUp = () => {
    const met = items.filter((item) => item.checked);
    const sum = met.reduce((total, item) => total + Number(item.dataset.points), 0);
    if (met.length) none.checked = false;
    const score = +Math.min(Math.max(sum, 0), form.dataset.most).toFixed(6);
    form.querySelector("output").value = met.length || none.checked ? score : "–";
  };
  form.addEventListener("click", ({ target }) => {
    const button = target.closest("button[type=button]");
    if (target === none && none.checked) tick(() => false);
    if (button?.id === "full") tick((item) => item.dataset.points > 0);
    if (button?.value) comment.value = `${comment.value} ${button.value}`.trim();
    addUp();
  });
  addUp();
}
