// This compiles only if the extension fits the types of the real Pi.
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import extension from "../extension.js";

extension satisfies ExtensionFactory;
