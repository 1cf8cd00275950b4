/** Fetches from the studio's server. A failure throws an error with the server's own reason. */
export async function fetchOk(address: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}
