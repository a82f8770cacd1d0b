// Preloaded into a process that has to find minutes gone by.
const { now } = Date;
const aheadMs = Number(process.env.CLOCK_AHEAD_MS);
Date.now = () => now() + aheadMs;
