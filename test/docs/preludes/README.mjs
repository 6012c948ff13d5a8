globalThis.key = process.env.TOOLPLANE_KEY;
