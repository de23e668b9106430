// Not a module, so it runs before the page is drawn. A form that is sent while the modules are still on their way waits
// for them, or the browser would load the page again with the fields in its address, and nothing would be done.
{
  /** @type {SubmitEvent | undefined} */
  let waiting;
  const hold = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    event.stopPropagation();
    waiting = event;
  };
  addEventListener("submit", hold, true);
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("submit", hold, true);
    if (waiting?.target instanceof HTMLFormElement) waiting.target.requestSubmit(waiting.submitter);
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
