# SPDX-License-Identifier: GPL-3.0-or-later
id: chowliu_topology_sink
label: Topology Sink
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
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: '0'
  hide: ${ 'none' if sample_rate else 'part' }
- id: labels
  label: Labels
  dtype: raw
  default: '[]'
  hide: ${ 'none' if labels else 'part' }
- id: directed
  label: Inputs share clock and start
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: ${ 'none' if directed else 'part' }
- id: horizon
  label: Horizon
  dtype: enum
  options: [auto, last, all]
  option_labels: [Auto, Last N, All]
- id: horizon_samples
  label: N (samples)
  dtype: int
  default: '1000000'
  hide: ${ 'none' if horizon == 'last' else 'all' }

- id: method
  label: Method
  category: Estimator
  dtype: enum
  options: [robust, bartlett]
  option_labels: [Robust, Bartlett]
  hide: ${ 'part' if method == 'robust' else 'none' }
- id: segment_length
  label: Segment Length
  category: Estimator
  dtype: int
  default: '0'
  hide: ${ 'none' if segment_length else 'part' }
- id: bands
  label: Bands
  category: Estimator
  dtype: raw
  default: '[]'
  hide: ${ 'none' if bands else 'part' }
- id: forest
  label: Leave Independent Inputs Unlinked
  category: Estimator
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: part
- id: alpha
  label: False Link Chance
  category: Estimator
  dtype: real
  default: '0.01'
  hide: part
- id: keep_lines
  label: Keep Shared Tones
  category: Estimator
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: part
- id: delays
  label: Known Delays
  category: Estimator
  dtype: int_vector
  default: '[]'
  hide: ${ 'none' if len(delays) else 'part' }
- id: require
  label: Required Edges
  category: Estimator
  dtype: raw
  default: '[]'
  hide: ${ 'none' if require else 'part' }
- id: forbid
  label: Forbidden Edges
  category: Estimator
  dtype: raw
  default: '[]'
  hide: ${ 'none' if forbid else 'part' }
- id: threads
  label: Threads
  category: Estimator
  dtype: int
  default: '0'
  hide: part

- id: detail
  label: Message Detail
  category: Reports
  dtype: enum
  default: spectra
  options: [edges, spectra, matrix]
  option_labels: [Edges, Edges and spectra, 'Edges, spectra and MI matrix']
  hide: part
- id: report_every
  label: Report Every (samples)
  category: Reports
  dtype: int
  default: '0'
  hide: ${ 'none' if report_every else 'part' }
- id: changes_only
  label: Only When the Tree Changes
  category: Reports
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: ${ 'none' if changes_only else 'part' }
- id: log_file
  label: Log File
  category: Reports
  dtype: file_save
  hide: ${ 'none' if log_file else 'part' }
- id: log_mode
  label: If the Log Exists
  category: Reports
  dtype: enum
  options: [refuse, append, overwrite]
  option_labels: [Refuse to start, Append, Overwrite]
  hide: part
- id: log_detail
  label: Log Detail
  category: Reports
  dtype: enum
  options: [edges, spectra, matrix]
  option_labels: [Edges, Edges and spectra, 'Edges, spectra and MI matrix']
  hide: part

inputs:
- domain: stream
  dtype: ${ type }
  vlen: ${ channels if interleaved else vlen }
  multiplicity: ${ 1 if interleaved else channels }
- domain: message
  id: command
  optional: true

outputs:
- domain: message
  id: topology
  optional: true

asserts:
- ${ 2 <= channels <= 2048 }
- ${ vlen >= 1 }
- ${ vlen == 1 or not interleaved }
- ${ sample_rate >= 0 }
- ${ not isinstance(labels, str) and len(labels) in (0, channels) }
- ${ horizon != 'last' or horizon_samples > 0 }
- ${ segment_length == 0 or 4 <= segment_length <= 2**20 }
- ${ all(low < high for low, high in bands) }
- ${ 0 < alpha < 1 }
- ${ len(delays) in (0, channels) }
- ${ all(a != b for a, b in [*require, *forbid]) }
- ${ set(sum(map(list, [*require, *forbid]), [])) <= set([*range(channels), *labels]) }
- ${ set(map(frozenset, require)).isdisjoint(map(frozenset, forbid)) }
- ${ threads >= 0 }
- ${ report_every >= 0 }

templates:
  imports: from gnuradio import chowliu
  make: |-
    chowliu.topology_sink_${type.suffix}(
        ${channels},
        vlen=${vlen},
        interleaved=${interleaved},
        method='${method}',
        segment_length=${segment_length},
        forest=${forest},
        alpha=${alpha},
        directed=${directed},
        keep_lines=${keep_lines},
        sample_rate=${sample_rate},
        labels=${labels},
        bands=${bands},
        delays=${delays},
        require=${require},
        forbid=${forbid},
        horizon=${dict(auto=0, last=horizon_samples, all=-1)[horizon()]},
        threads=${threads},
        detail='${detail}',
        report_every=${report_every},
        changes_only=${changes_only},
        log_file=${log_file},
        log_mode='${log_mode}',
        log_detail='${log_detail}')
  # Names are quoted, or GRC would take one for a variable of the same name. Bands go with
  # the sample rate, since each is checked against the other.
  callbacks:
  - "configure(**{'segment_length': ${segment_length}})"
  - "configure(**{'forest': ${forest}})"
  - "configure(**{'alpha': ${alpha}})"
  - "configure(**{'directed': ${directed}})"
  - "configure(**{'keep_lines': ${keep_lines}})"
  - "configure(**{'sample_rate': ${sample_rate}, 'bands': ${bands}})"
  - "configure(**{'labels': ${labels}, 'require': ${require}, 'forbid': ${forbid}})"
  - "configure(**{'delays': ${delays}})"
  - "configure(**{'horizon': ${dict(auto=0, last=horizon_samples, all=-1)[horizon()]}})"
  - "configure(**{'report_every': ${report_every}})"
  - "configure(**{'changes_only': ${changes_only}})"
  - "configure(**{'log_file': ${log_file}})"

cpp_templates:
  includes: ['#include <gnuradio/chowliu/topology_sink.h>']
  declarations: chowliu::topology_sink_${type.suffix}::sptr ${id};
  make: |-
    <%
        import json, re
        def text(value):
            # Newer GRC rewrites these Python spellings, even inside a string.
            return re.sub(r"'|T(?=rue)|F(?=alse)|g(?=r[.]sizeof_)",
                          lambda found: '\\%03o' % ord(found[0]),
                          json.dumps(str(value), ensure_ascii=False))
        def truth(parameter):
            return {'True': 'true', 'False': 'false'}.get(str(parameter), parameter)
        def braces(items):
            return '{%s}' % ', '.join(map(str, items))
        def number(node):
            return list(labels()).index(node) if isinstance(node, str) else node
        def edge(ends):
            return braces(map(number, ends))
    %>\
    {
        chowliu::sink_settings chosen;
        chosen.method = chowliu::method::${method};
        chosen.segment_length = ${segment_length};
        chosen.forest = ${truth(forest)};
        chosen.alpha = ${alpha};
        chosen.directed = ${truth(directed)};
        chosen.keep_lines = ${truth(keep_lines)};
        chosen.sample_rate = ${sample_rate};
        chosen.labels = ${braces(map(text, labels()))};
        chosen.bands = ${braces(map(braces, bands()))};
        chosen.delays = ${braces(delays())};
        chosen.require = ${braces(map(edge, require()))};
        chosen.forbid = ${braces(map(edge, forbid()))};
        chosen.horizon = ${dict(auto=0, last=horizon_samples, all=-1)[horizon()]};
        chosen.threads = ${threads};
        chosen.detail = chowliu::detail_level::${detail};
        chosen.report_every = ${report_every};
        chosen.changes_only = ${truth(changes_only)};
        chosen.log_file = ${log_file if str(log_file).isidentifier() else text(log_file())};
        chosen.log_mode = chowliu::log_mode::${log_mode};
        chosen.log_detail = chowliu::detail_level::${log_detail};
        this->${id} = chowliu::topology_sink_${type.suffix}::make(
            ${channels}, ${vlen}, ${truth(interleaved)}, chosen);
    }
  callbacks:
  - configure([&](auto& chosen) { chosen.segment_length = ${segment_length}; })
  - configure([&](auto& chosen) { chosen.forest = ${forest}; })
  - configure([&](auto& chosen) { chosen.alpha = ${alpha}; })
  - configure([&](auto& chosen) { chosen.directed = ${directed}; })
  - configure([&](auto& chosen) { chosen.keep_lines = ${keep_lines}; })
  - configure([&](auto& chosen) { chosen.sample_rate = ${sample_rate}; })
  - configure([&](auto& chosen) { chosen.horizon = ${dict(auto=0, last=horizon_samples, all=-1)[horizon()]}; })
  - configure([&](auto& chosen) { chosen.report_every = ${report_every}; })
  - configure([&](auto& chosen) { chosen.changes_only = ${changes_only}; })
  link: ['gnuradio::gnuradio-chowliu']
  packages: [gnuradio-chowliu]

documentation: |-
  Tells how its inputs are connected: the tree with the most mutual information.

  Reports leave "topology" as PDUs, about five times a second and when the stream ends. "command" takes reset and report. The tags rx_time, rx_rate and rx_freq are followed.

  Ports: use one port with a vector of channels for more than a few dozen signals.
  Vector Length: consecutive samples of one channel, not the output of an FFT.
  Sample Rate: gives frequencies in Hz. With 0, an rx_rate tag sets it.
  Labels: a name for each input, such as ['roof', 'lab'].
  Inputs share clock and start: allows arrows, from each edge's source.
  Horizon: Auto covers everything since the network last changed.
  Segment Length: 0 chooses.
  Bands: the frequencies to use, such as [(-50e3, 50e3)]; all if empty.
  Known Delays: samples by which each input is late, in place of the search.
  Required and Forbidden Edges: pairs such as [(0, 1)].
  Report Every: 0 paces reports by the clock.
  Log File: takes each report as a line of JSON.

file_format: 1
