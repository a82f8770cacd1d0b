/**
 * Whether a compound file, Office's older container, names a stream. The name is sought as bytes: given the encoding,
 * Node's search never returns on a buffer that starts at an odd address.
 */
export const hasStream = (bytes: Buffer, name: string): boolean => bytes.includes(Buffer.from(name, 'utf16le'));
