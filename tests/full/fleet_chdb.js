// Runs a command with CPFLEET_SERVER in front of ClickHouse's current engine, which chdb has in
// this process: node fleet_chdb.js COMMAND...
//
// It stands in for the HTTP interface, as far as cpfleet uses that. Every statement and setting
// reaches the engine. The cluster `fleet` has this engine as its one shard.
'use strict';
const {execFileSync, spawn} = require('child_process');
const fs = require('fs');
const http = require('http');
const {Session} = require('chdb');

/** @type {any} */
let session;
const NO_SETTINGS = ['query', 'decompress', 'default_format', 'wanted_format', 'wanted_structure'];

/** @param {string} sql */
async function run(sql) {
    return (await session.queryAsync(sql, {format: 'RowBinary'})).bytes();
}

/** A block has 16 bytes of checksum, then a header of 9 that its size includes.
 * @param {Uint8Array} blocks */
function decompress(blocks) {
    const view = new DataView(blocks.buffer, blocks.byteOffset), frames = [];
    for (let at = 0, end; at < blocks.length; at = end) {
        end = at + 16 + view.getUint32(at + 17, true);
        frames.push(blocks.subarray(at + 25, end));
    }
    return execFileSync('zstd', ['-dc'], {input: Buffer.concat(frames), maxBuffer: Infinity});
}

/** @param {URLSearchParams} parameters
 * @param {string} type of the body
 * @param {Uint8Array} body */
async function answer(parameters, type, body) {
    for (const [name, value] of parameters)
        if (!NO_SETTINGS.includes(name))
            await run(`SET ${name} = '${value}'`);
    if (parameters.has('decompress')) {
        fs.writeFileSync('rows', decompress(body));
        return run(parameters.get('query').replace('FORMAT', `FROM INFILE 'rows' FORMAT`));
    }
    if (!parameters.has('wanted_format'))
        return run(new TextDecoder().decode(body));
    const form = await new Response(body, {headers: {'content-type': type}}).formData();
    fs.writeFileSync('rows', new Uint8Array(await new Response(form.get('wanted')).arrayBuffer()));
    await run(`CREATE OR REPLACE TEMPORARY TABLE wanted (${parameters.get('wanted_structure')})`);
    await run(`INSERT INTO wanted FROM INFILE 'rows' FORMAT ${parameters.get('wanted_format')}`);
    return run(String(form.get('query')));
}

let turn = Promise.resolve(); // requests share the session and the file of rows
const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const parameters = new URL(request.url, 'http://engine').searchParams;
    turn = turn.then(() => answer(parameters, request.headers['content-type'], body))
               .then(rows => response.end(rows), error => response.writeHead(500).end(error.message));
});
server.listen(0, '127.0.0.1', () => {
    const {port} = server.address();
    fs.writeFileSync('config.xml', `<clickhouse><tcp_port>${port}</tcp_port><remote_servers><fleet>
        <shard><replica><host>127.0.0.1</host><port>${port}</port></replica></shard>
        </fleet></remote_servers></clickhouse>`);
    session = new Session('engine', {connectionArgs: ['--config-file=config.xml']});
    const env = {...process.env, CPFLEET_SERVER: `http://127.0.0.1:${port}`};
    spawn(process.argv[2], process.argv.slice(3), {env, stdio: 'inherit'}).on('exit', status => {
        session.close();
        process.exit(status ?? 1);
    });
});
