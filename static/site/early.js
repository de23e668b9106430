// Not a module, so it runs before the page is drawn. A form that is sent while the modules are still on their way waits
// for them, or the browser would load the page again with the fields in its address, and nothing would be done. So does
// any other button, which has no listener yet. A button that sends a form is not held, as the emergency stop may be ready.
{
  /** @type {(() => void)[]} */
  const waiting = [];
  const hold = (/** @type {Event} */ event) => {
    const { target } = event;
    const button = target instanceof Element && target.closest("button");
    if (event instanceof SubmitEvent && target instanceof HTMLFormElement) {
      waiting[0] = () => target.requestSubmit(event.submitter);
    } else if (button && !(button.form && button.type === "submit")) {
      waiting[1] = () => button.click();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["submit", "click"]) addEventListener(type, hold, true);
  addEventListener("DOMContentLoaded", () => {
    for (const type of ["submit", "click"]) removeEventListener(type, hold, true);
    waiting.forEach((act) => act());
  });
}

// The lab words times in the zone that this cookie names. If the zone is news to it, the page is fetched again before
// anything is shown or typed. A page that cannot be fetched twice has no `data-zone`.
{
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const told = () => document.cookie.split("; ").includes(`time_zone=${zone}`);
  if (!told()) {
    document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
    if (told() && (document.documentElement.dataset.zone ?? zone) !== zone) {
      document.documentElement.hidden = true;
      location.reload();
    }
  }
}
