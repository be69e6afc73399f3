"""Calls, from any carrier and in any protocol.

    pcap -> TCP -> [TLS] -> HTTP/1.1 or HTTP/2 \\
    HAR ----------------------------------------> exchange -> call
    curl -i -----------------------------------/

A carrier reports headers, data and loss to an `Exchange`, which applies the rules of gRPC,
gRPC-Web, Connect, Twirp or a plain body. `Traffic` then types and selects the messages.
"""
