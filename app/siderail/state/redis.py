"""The store of a fleet. Each method is one round trip."""

import math
import secrets
from collections.abc import Awaitable, Sequence
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from siderail.state.store import Change, failure

PREFIX = "siderail:"

_RECEIPT_MS = 15_000

_NOW = "local time = redis.call('TIME') local now = time[1] * 1000 + math.floor(time[2] / 1000)\n"

# A group is a sorted set of keys, scored by when they expire. ARGV has four entries for each key but the last,
# which is a receipt: if only the reply was lost, the retry must not look like a conflict, or it would charge twice.
_SWAP = (
    _NOW
    + """
local receipt = KEYS[#KEYS]
if redis.call('EXISTS', receipt) == 1 then return 1 end
for i = 1, #KEYS - 1 do
  if (redis.call('GET', KEYS[i]) or '') ~= ARGV[4 * i - 3] then return 0 end
end
redis.call('SET', receipt, '', 'PX', ARGV[#ARGV])
for i = 1, #KEYS - 1 do
  local key, value, lifetime, group = KEYS[i], ARGV[4 * i - 2], tonumber(ARGV[4 * i - 1]), ARGV[4 * i]
  if value == '' then
    redis.call('DEL', key)
    if group ~= '' then redis.call('ZREM', group, key) end
  else
    redis.call('SET', key, value, 'PX', ARGV[4 * i - 1])
    if group ~= '' then
      redis.call('ZREMRANGEBYSCORE', group, 0, now)
      redis.call('ZADD', group, now + lifetime, key)
      if redis.call('PTTL', group) < lifetime then redis.call('PEXPIRE', group, ARGV[4 * i - 1]) end
    end
  end
end
return 1
"""
)
_MEMBERS = (
    _NOW
    + """
return {redis.call('ZRANGEBYSCORE', KEYS[1], now + 1, '+inf', 'LIMIT', ARGV[1], ARGV[2]),
        redis.call('ZCOUNT', KEYS[1], now + 1, '+inf')}
"""
)
_ERASE = """
for _, key in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do redis.call('DEL', key) end
return redis.call('DEL', KEYS[1])
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        # One immediate retry replaces a connection that a restart broke. The guards own the deadlines.
        pool = BlockingConnectionPool.from_url(
            url, max_connections=32, timeout=None, socket_timeout=None, retry=Retry(NoBackoff(), 1)
        )
        self._redis = Redis.from_pool(pool)
        self._swap, self._members, self._erase = map(self._redis.register_script, (_SWAP, _MEMBERS, _ERASE))

    async def read(self, names: Sequence[str]) -> list[bytes | None]:
        return list(await _reply(self._redis.mget([PREFIX + name for name in names])))

    async def swap(self, changes: Sequence[Change]) -> bool:
        arguments: list[bytes | str | int] = []
        for _, expected, value, lifetime, group in changes:
            arguments += (
                expected or b"",
                value or b"",
                math.ceil(lifetime * 1000),
                PREFIX + group if group else "",
            )
        keys = [*(PREFIX + change.name for change in changes), f"{PREFIX}receipt:{secrets.token_hex(12)}"]
        return bool(await _reply(self._swap(keys, [*arguments, _RECEIPT_MS])))

    async def members(self, group: str, offset: int, limit: int) -> tuple[list[str], int]:
        keys, total = await _reply(self._members([PREFIX + group], [offset, limit]))
        return [key.decode().removeprefix(PREFIX) for key in keys], total

    async def erase(self, group: str) -> None:
        await _reply(self._erase([PREFIX + group]))

    async def close(self) -> None:
        await self._redis.aclose()


async def _reply(call: Awaitable[Any]) -> Any:
    try:
        return await call
    except (RedisError, OSError) as error:
        raise failure(error) from None
