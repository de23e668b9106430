/** The part of the sensor that the rig sends. The rig crops, so zooming reaches the raw pixels. */

/** @typedef {{width: number, height: number}} Sensor */
/** @typedef {{left: number, top: number, width: number, height: number}} Crop */

const SMALLEST_PX = 16;

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export class Zoom {
  /** @param {Sensor} sensor */
  constructor(sensor) {
    this.sensor = sensor;
    this.factor = 1;
    this.x = sensor.width / 2;
    this.y = sensor.height / 2;
  }

  /** @param {number} step */
  multiply(step) {
    const most = Math.max(Math.min(this.sensor.width, this.sensor.height) / SMALLEST_PX, 1);
    this.factor = clamp(this.factor * step, 1, 2 ** Math.floor(Math.log2(most)));
  }

  /** Centre on a place in the present crop, given as shares of its sides. @param {number} across @param {number} down */
  centre(across, down) {
    const { left, top, width, height } = this.crop;
    this.x = left + across * width;
    this.y = top + down * height;
  }

  /** @returns {Crop} */
  get crop() {
    const width = Math.round(this.sensor.width / this.factor);
    const height = Math.round(this.sensor.height / this.factor);
    const left = clamp(Math.round(this.x - width / 2), 0, this.sensor.width - width);
    const top = clamp(Math.round(this.y - height / 2), 0, this.sensor.height - height);
    return { left, top, width, height };
  }
}
