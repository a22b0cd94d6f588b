# SPDX-License-Identifier: GPL-3.0-or-later
id: chowliu_tree_source
label: Tree Source
category: '[Chow-Liu]'
flags: [python, cpp]

parameters:
- id: type
  label: Type
  dtype: enum
  options: [complex, float]
  option_labels: [Complex, Float]
  option_attributes:
    suffix: [c, f]
  hide: part
- id: channels
  label: Channels
  dtype: int
  default: '4'
- id: interleaved
  label: Ports
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: [A port for each channel, 'One port, vector of channels']
  hide: part
- id: vlen
  label: Vector Length
  dtype: int
  default: '1'
  hide: ${ 'none' if vlen != 1 else 'all' if interleaved else 'part' }
- id: samples
  label: Samples
  dtype: int
  default: '0'
  hide: ${ 'none' if samples else 'part' }
- id: edges
  label: Edges
  dtype: raw
  default: None
  hide: ${ 'part' if edges is None else 'none' }
- id: trees
  label: Separate Trees
  dtype: int
  default: '1'
  hide: ${ 'part' if trees == 1 else 'none' }
- id: hidden
  label: Hidden Nodes
  dtype: int
  default: '0'
  hide: ${ 'none' if hidden else 'part' }
- id: seed
  label: Seed
  dtype: int
  default: '0'

- id: snr_db
  label: Link SNR (dB)
  category: Links
  dtype: real_vector
  default: '3'
- id: snr_spread_db
  label: SNR Spread (dB)
  category: Links
  dtype: real
  default: '0'
  hide: part
- id: filters
  label: Filters
  category: Links
  dtype: raw
  default: '[]'
  hide: part
- id: taps
  label: Taps of a Random Filter
  category: Links
  dtype: int
  default: '6'
  hide: part
- id: delays
  label: Delays (samples)
  category: Links
  dtype: int_vector
  default: '0'
  hide: part
- id: delay_spread
  label: Delay Spread (samples)
  category: Links
  dtype: int
  default: '0'
  hide: part

inputs:
- domain: message
  id: command
  optional: true

outputs:
- domain: stream
  dtype: ${ type }
  vlen: ${ channels if interleaved else vlen }
  multiplicity: ${ 1 if interleaved else channels }

asserts:
- ${ 2 <= channels <= 2048 }
- ${ vlen >= 1 }
- ${ vlen == 1 or not interleaved }
- ${ samples >= 0 and samples % vlen == 0 }
- ${ edges is None or all(a != b for a, b in edges) }
- ${ edges is None or set(sum(map(list, edges), [])) <= set(range(channels + hidden)) }
- ${ 1 <= trees <= channels }
- ${ hidden >= 0 }
- ${ seed >= 0 }
- ${ all(abs(snr) <= 100 for snr in snr_db) }
- ${ snr_spread_db >= 0 }
- ${ all(len(link_taps) > 0 for link_taps in filters) }
- ${ 1 <= taps <= 4096 }
- ${ min(delays) >= 0 and delay_spread >= 0 }

templates:
  imports: from gnuradio import chowliu
  make: |-
    chowliu.tree_source_${type.suffix}(
        ${channels},
        vlen=${vlen},
        interleaved=${interleaved},
        samples=${samples},
        edges=${edges},
        trees=${trees},
        hidden=${hidden},
        filters=${filters},
        taps=${taps},
        snr_db=${snr_db},
        snr_spread_db=${snr_spread_db},
        delays=${delays},
        delay_spread=${delay_spread},
        seed=${seed})
  callbacks:
  - rewire(${edges})

cpp_templates:
  includes: ['#include <gnuradio/chowliu/tree_source.h>']
  declarations: chowliu::tree_source_${type.suffix}::sptr ${id};
  make: |-
    <%
        def braces(items):
            return '{%s}' % ', '.join(map(str, items))
        def tap(value):
            return braces([complex(value).real, complex(value).imag])
    %>\
    {
        chowliu::network_settings chosen;
        % if edges() is not None:
        chosen.edges = std::vector<chowliu::node_pair>${braces(map(braces, edges()))};
        % endif
        chosen.trees = ${trees};
        chosen.hidden = ${hidden};
        % for link_taps in filters():
        chosen.filters.push_back(${braces(map(tap, link_taps))});
        % endfor
        chosen.taps = ${taps};
        chosen.snr_db = ${braces(snr_db())};
        chosen.snr_spread_db = ${snr_spread_db};
        chosen.delays = ${braces(delays())};
        chosen.delay_spread = ${delay_spread};
        chosen.seed = ${seed};
        this->${id} = chowliu::tree_source_${type.suffix}::make(
            ${channels}, ${vlen}, ${str(interleaved()).lower()}, ${samples}, chosen);
    }
  link: ['gnuradio::gnuradio-chowliu']
  packages: [gnuradio-chowliu]

documentation: |-
  The signals at the nodes of a simulated tree of linear filters, each of unit power.

  "command" takes rewire: alone for new random edges, or with a list of edges. A QT GUI Msg Push Button with the property name rewire sends that.

  Samples: of each channel; 0 never ends.
  Edges: (source, target) pairs such as [(0, 1), (1, 2)], or None for random ones.
  Hidden Nodes: take part but have no port; numbered after the channels.
  Link SNR, Delays and Filters: one for all links, or one for each edge.
  Filters: lists of taps such as [[1, 0.5]]; random if empty.

file_format: 1
