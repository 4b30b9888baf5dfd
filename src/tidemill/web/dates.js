/** The clock and the time zone behind `Date`, as `runtime/services/dates.py` has them on a desktop. */

/** @param {import("./engine.js").Engine} engine */
export function attachDates(engine) {
  engine.host.host_time = () => Date.now() / 1000;
  engine.host.host_utc_offset = (timestamp) => -60 * new Date(timestamp * 1000).getTimezoneOffset();
}
