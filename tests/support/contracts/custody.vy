# pragma version ~=0.4.3
"""
@title A custody contract with the four functions that Collider's client calls
@dev `list` and `settle` are our own: that client never calls what the operator does.
"""

from ethereum.ercs import IERC20

event DepositAccepted:
    asset: indexed(bytes32)
    sender: indexed(address)
    beneficiary: indexed(address)
    amount: uint256
    cumulativeAmount: uint256

DOMAIN: constant(bytes32) = keccak256(
    "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract,bytes32 salt)"
)
WITHDRAWAL: constant(bytes32) = keccak256(
    "CustodyWithdrawal(bytes32 requestId,bytes32 policyHash,address token,address beneficiary,uint256 amount,uint8 action,uint8 authorityKind)"
)
PAY: constant(uint8) = 1

attestor: address
route: bytes32
tokens: HashMap[bytes32, address]
settled: HashMap[bytes32, bool]
depositsEnabled: public(HashMap[bytes32, bool])
cumulativeDeposits: public(HashMap[bytes32, HashMap[address, uint256]])


@deploy
def __init__(route: bytes32):
    self.attestor = msg.sender
    self.route = route


@external
def list(asset: bytes32, token: address, enabled: bool):
    assert msg.sender == self.attestor
    self.tokens[asset] = token
    self.depositsEnabled[asset] = enabled


@external
def depositTo(asset: bytes32, amount: uint256, recipient: address):
    assert self.depositsEnabled[asset]
    assert extcall IERC20(self.tokens[asset]).transferFrom(msg.sender, self, amount)
    total: uint256 = self.cumulativeDeposits[asset][recipient] + amount
    self.cumulativeDeposits[asset][recipient] = total
    log DepositAccepted(
        asset=asset, sender=msg.sender, beneficiary=recipient, amount=amount, cumulativeAmount=total
    )


@internal
@view
def _digest(
    id: bytes32, policy: bytes32, token: address, to: address, amount: uint256, action: uint8, kind: uint8
) -> bytes32:
    domain: bytes32 = keccak256(
        abi_encode(DOMAIN, keccak256("Collider V2 Custody"), keccak256("1"), chain.id, self, self.route)
    )
    message: bytes32 = keccak256(abi_encode(WITHDRAWAL, id, policy, token, to, amount, action, kind))
    return keccak256(concat(b"\x19\x01", domain, message))


@external
@view
def custodyAuthorizationDigest(
    id: bytes32, policy: bytes32, token: address, to: address, amount: uint256, action: uint8, kind: uint8
) -> bytes32:
    return self._digest(id, policy, token, to, amount, action, kind)


@external
def settle(
    id: bytes32, policy: bytes32, token: address, to: address, amount: uint256, action: uint8,
    r: bytes32, s: bytes32, v: uint8
):
    assert msg.sender == self.attestor and not self.settled[id]
    assert ecrecover(self._digest(id, policy, token, to, amount, action, 1), v, r, s) == to
    self.settled[id] = True
    if action == PAY:
        assert extcall IERC20(token).transfer(to, amount)
