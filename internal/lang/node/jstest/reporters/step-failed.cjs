"use strict";
// Reports that a step with no reporter of its own has failed, so that no other step's results can hide that.

require("./channel.cjs").emit("fault", { message: process.argv[2] });
