// The build puts this value in the file's place, as working it out would add a tenth to a cold start.
import { listed, TOOLS } from './catalogue.ts';

/** Every tool as `tools/list` shows it. */
export default TOOLS.map(listed);
