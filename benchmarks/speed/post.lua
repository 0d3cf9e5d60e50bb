-- wrk -s post.lua URL -- BODIES PAUSE_MS FIRST
-- Posts the lines of BODIES in turn. Each holds "######", which a counter from FIRST replaces, so no text comes twice.
local heads, tails, sent, pause = {}, {}, 0, 0

function init(args)
  wrk.headers["Content-Type"] = "application/json"
  for line in io.lines(args[1]) do
    local request = wrk.format("POST", nil, nil, line)
    local at = request:find("######", 1, true)
    heads[#heads + 1], tails[#tails + 1] = request:sub(1, at - 1), request:sub(at + 6)
  end
  pause, sent = tonumber(args[2]), tonumber(args[3])
  if pause == 0 then delay = nil end
end

function delay()
  return math.random(0, 2 * pause)
end

function request()
  sent = sent + 1
  local word, rest = "", sent
  for _ = 1, 6 do
    word, rest = word .. string.char(97 + rest % 26), math.floor(rest / 26)
  end
  local index = sent % #heads + 1
  return heads[index] .. word .. tails[index]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"rate": %f, "p50": %f, "p99": %f, "errors": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    errors.status + errors.connect + errors.write + errors.timeout))
end
