# Prints where its input departs from $expected[0].
# A later release may add members, but each old one keeps its value and each list its length.
def differences($old; $path):
	if ($old | type) == "object" and type == "object" then
		($old | keys[]) as $key | if has($key) then .[$key] | differences($old[$key]; $path + [$key]) else "\($path): no \($key)" end
	elif ($old | type) == "array" and type == "array" and length == ($old | length) then
		keys[] as $key | .[$key] | differences($old[$key]; $path + [$key])
	elif ($old | type) == "number" and type == "number" and (. - $old | fabs) <= 1e-12 * ($old | fabs) then empty
	else select(. != $old) | "\($path): \(tojson), not \($old | tojson)" end;
differences($expected[0]; [])
