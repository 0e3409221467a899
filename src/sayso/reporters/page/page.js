const [find, state, shown] = ["find", "state", "shown"].map((id) => document.getElementById(id));
if (find) {
  const rows = [...document.querySelectorAll("#events li")];
  const groups = document.querySelectorAll("#events ol");
  const texts = rows.map((row) => row.textContent.toLowerCase());
  const summary = shown.textContent;

  const filter = () => {
    const query = find.value.toLowerCase();
    let count = 0;
    rows.forEach((row, index) => {
      row.hidden = !texts[index].includes(query) || (state.value !== "" && row.dataset.state !== state.value);
      count += !row.hidden;
    });
    groups.forEach((group) => (group.hidden = !group.querySelector("li:not([hidden])")));
    shown.textContent = count === rows.length ? summary : `${count} of ${rows.length} events`;
  };

  find.addEventListener("input", filter);
  state.addEventListener("change", filter);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== find) {
      event.preventDefault();
      find.focus();
    }
  });
  // A link to an event must reach it even when a filter hides it.
  addEventListener("hashchange", () => {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.hidden) {
      find.value = state.value = "";
      filter();
      target.scrollIntoView();
    }
  });
}
