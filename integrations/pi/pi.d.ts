// The part of Pi's API that the extension uses, so that its types can be checked without installing Pi.
// test/conforms.ts checks these against Pi's own.

export interface Context {
  cwd: string;
  hasUI: boolean;
  ui: {
    confirm(title: string, message: string): Promise<boolean>;
    notify(message: string, type?: "info" | "warning" | "error"): void;
    setStatus(key: string, text: string | undefined): void;
  };
}

export interface Pi {
  registerCommand: (name: string, command: { description: string; handler: (args: string, context: Context) => Promise<void> }) => void;
  on(event: "session_shutdown", handler: () => Promise<void>): unknown;
}
