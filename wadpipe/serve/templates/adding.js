// Files that are dropped on a section, or on its name in the list.

function kindAt(target) {
  const place = target.closest?.("section, nav a");
  const kind = place?.id || place?.hash.slice(1);
  return kind === "checks" ? undefined : kind;
}

// Gives "replace", "all", "rename" or anything else to skip, and the name that was typed.
function askAbout(name, { rule, errors: [{ what, fix }] }, areMore) {
  const dialog = byId("clash");
  const isTaken = rule === "output-exists";
  const field = dialog.querySelector("input");
  dialog.querySelector("h2").textContent = isTaken ? `Replace ${name}?` : `${name} needs another name`;
  dialog.querySelector(".lead").textContent = isTaken ? `${what}. If you replace it, Undo can bring it back until wadpipe is closed.` : `${capital(what)}. ${capital(fix)}.`;
  dialog.querySelector("[value=replace]").hidden = !isTaken;
  dialog.querySelector("[value=all]").hidden = !isTaken || !areMore;
  field.value = name;
  dialog.returnValue = "";
  dialog.showModal();
  field.setSelectionRange(0, name.lastIndexOf("."));
  return new Promise((done) => dialog.addEventListener("close", () => done([dialog.returnValue, field.value]), { once: true }));
}

let lastDrop = Promise.resolve();

// One at a time, as each may have questions to ask.
function addFiles(kind, files) {
  lastDrop = lastDrop.then(() => sendFiles(kind, files)).catch(reportError);
}

async function sendFiles(kind, files) {
  const [drop, errors] = [crypto.randomUUID(), []];
  let replacesAll = false;
  for (const file of files) {
    let [answer, name] = ["rename", file.name];
    while (["rename", "replace", "all"].includes(answer)) {
      replacesAll ||= answer === "all";
      showStatus(`Adding ${name}…`, false);
      try {
        await ask(`add?${query({ drop, kind, name, replace: replacesAll || answer === "replace" })}`, file);
        break;
      } catch (refusal) {
        if (!["output-exists", "bad-name"].includes(refusal.rule)) {
          errors.push(...refusal.errors);
          break;
        }
        const [chosen, typed] = await askAbout(name, refusal, file !== files.at(-1));
        answer = chosen;
        if (answer === "rename") name = typed.includes(".") ? typed : typed + (file.name.match(/\.[^.]*$/) ?? "");
      }
    }
  }
  showStatus("Building…", false);
  const { paths: added = [], errors: more } = await act("finish-drop", { drop }).catch((refusal) => refusal);
  errors.push(...more);
  showStatus(added.length ? `Added ${added.length > 1 ? counted(added.length, "file") : added[0]}` : "");
  if (errors.length) showMessage(added.length ? "Not all were added" : "Nothing was added", "", errors);
}

function setUpDropping() {
  const mark = (target) => {
    const place = kindAt(target) && target.closest("section, nav a");
    for (const old of all(".dropping")) old.classList.toggle("dropping", old === place);
    place?.classList.add("dropping");
    return place;
  };
  // Left to itself, the browser would leave the page and show the file.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = mark(event.target) ? "copy" : "none";
  });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(document.body));
  addEventListener("dragstart", (event) => event.target.matches?.("img") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    mark(document.body);
    const kind = kindAt(event.target);
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) showMessage("Nothing was added", "Open the folder, and drop the files that are in it.");
    else if (kind) addFiles(kind, [...event.dataTransfer.files]);
  });
}
