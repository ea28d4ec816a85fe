import * as linguist from "linguist-languages";

export interface LinguistLanguage {
  name: string;
  type: string;
  extensions?: readonly string[];
  filenames?: readonly string[];
  interpreters?: readonly string[];
}

// The build replaces this module with its value as JSON, which loads faster than the package's many modules.
export const LINGUIST_LANGUAGES: LinguistLanguage[] = Object.values<LinguistLanguage>(linguist).map(
  ({ name, type, extensions, filenames, interpreters }) => ({ name, type, extensions, filenames, interpreters }),
);
