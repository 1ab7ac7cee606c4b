// The URL fragment holds a target section and its menus, followed by any other menus that the reader has changed:
// #error_by_state?office=Senate&cycle=2016&pollster.pollster=YouGov

// Return the fragment's target id, and a map from section id to that section's menu values.
function parseFragment() {
  const [, targetId, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const selections = new Map();
  for (const [key, value] of new URLSearchParams(query)) {
    const [sectionId, menuName] = key.includes(".") ? key.split(".") : [targetId, key];
    selections.set(sectionId, { ...selections.get(sectionId), [menuName]: value });
  }
  return { targetId, selections };
}

function buildFragment(targetId, figures) {
  const parameters = new URLSearchParams();
  for (const { id, selection } of figures) {
    for (const [menuName, value] of Object.entries(selection)) {
      parameters.set(id === targetId ? menuName : `${id}.${menuName}`, value);
    }
  }
  const query = String(parameters);
  return query ? `#${targetId}?${query}` : `#${targetId}`;
}

function updateFragment(targetId, figures) {
  const includedFigures = figures.filter((figure) => figure.id === targetId || figure.isChanged);
  try {
    history.replaceState(null, "", buildFragment(targetId, includedFigures));
  } catch {
    // Safari throws after 100 calls in a few seconds. The chart must still follow its menu.
  }
}
